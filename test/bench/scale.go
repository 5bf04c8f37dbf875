package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// Scale shows how time and memory grow with connectors, hosts and the size of a host's file.
func (s *suite) Scale() error {
	table("Plain stdio connectors, 5 hosts, project scope", "Connectors", "First apply", "Peak memory", "check", "Peak memory")
	for _, n := range []int{100, 1000, 10000} {
		if err := s.scaleRow(strconv.Itoa(n), mcpform().input(n)); err != nil {
			return err
		}
	}

	ids, err := s.hostIDs()
	if err != nil {
		return err
	}
	list, err := json.Marshal(ids)
	if err != nil {
		return err
	}
	table(fmt.Sprintf("All %d hosts, user scope", len(ids)), "Connectors", "First apply", "Peak memory", "check", "Peak memory")
	for _, n := range []int{20, 200} {
		if err := s.scaleRow(strconv.Itoa(n), manifest("hosts: "+string(list), n)); err != nil {
			return err
		}
	}
	return s.largeFile()
}

func (s *suite) scaleRow(label string, files map[string]string) error {
	tool := mcpform()
	h, err := s.newHome(files)
	if err != nil {
		return err
	}
	applyPeak, err := h.peak(tool.apply...)
	if err != nil {
		return err
	}
	checkPeak, err := h.peak(tool.check...)
	if err != nil {
		return err
	}
	t, err := race(5, func() (time.Duration, error) {
		fresh, err := s.newHome(files)
		if err != nil {
			return 0, err
		}
		return fresh.time(tool.apply...)
	}, h.times(tool.check...))
	if err != nil {
		return err
	}
	row(label, ms(t[0]), mb(applyPeak), ms(t[1]), mb(checkPeak))
	return nil
}

func (s *suite) hostIDs() ([]string, error) {
	h, err := s.newHome(nil)
	if err != nil {
		return nil, err
	}
	cmd, err := h.command("mcpform", "hosts", "--json")
	if err != nil {
		return nil, err
	}
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	var report struct{ Hosts []struct{ ID string } }
	err = json.Unmarshal(out, &report)
	var ids []string
	for _, host := range report.Hosts {
		ids = append(ids, host.ID)
	}
	return ids, err
}

// largeFile checks a ~/.claude.json that years of project history have filled.
func (s *suite) largeFile() error {
	h, err := s.newHome(manifest(`hosts: ["claude-code"]`, 20))
	if err != nil {
		return err
	}
	history := repeat(50, `        {"display": "explain the \"retry\" logic in client %d\nand add a test", "pastedContents": {}}`, ",\n")
	project := `    "/home/you/src/project-%d": {` + "\n      \"lastCost\": 0.25,\n      \"history\": [\n" + history + "\n      ]\n    }"
	text := "{\n  \"projects\": {\n" + repeat(50e6/len(project), project, ",\n") + "\n  }\n}\n"
	path := filepath.Join(h.dir, ".claude.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return err
	}
	tool := mcpform()
	if _, err := h.time(tool.apply...); err != nil {
		return err
	}
	peak, err := h.peak(tool.check...)
	if err != nil {
		return err
	}
	data := []byte(text)
	t, err := race(7, h.times(tool.check...), func() (time.Duration, error) {
		start := time.Now()
		if !json.Valid(data) {
			return 0, errors.New("the generated file is not JSON")
		}
		return time.Since(start), nil
	})
	if err != nil {
		return err
	}
	size := float64(len(data)) / 1e6
	table("A check that finds nothing to do in a large ~/.claude.json",
		"File", "check", "json.Valid in memory", "Ratio", "Peak memory", "Of the file's size")
	row(mb(size), ms(t[0]), ms(t[1]), ratio(t[0], t[1]), mb(peak), ratio(peak, size))
	return nil
}
