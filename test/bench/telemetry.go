package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"time"

	"github.com/mcpform/mcpform/internal/cmdline"
	"github.com/mcpform/mcpform/internal/runtime/relay"
	"github.com/mcpform/mcpform/internal/runtime/telemetry"
)

// Telemetry times a report over the calls of 10 connectors on 3 hosts, spread over 30 tools and 30 days.
func (s *suite) Telemetry() error {
	table("telemetry report", "Calls", "Time", "Peak memory")
	for _, calls := range []int{100_000, 1_000_000} {
		h, err := s.newHome(nil)
		if err != nil {
			return err
		}
		record(filepath.Join(h.dir, cmdline.DefaultHome), calls)
		peak, err := h.peak("mcpform", "telemetry", "report")
		if err != nil {
			return err
		}
		t, err := race(7, h.answers("mcpform telemetry report", fmt.Sprint(calls, " calls")))
		if err != nil {
			return err
		}
		row(strconv.Itoa(calls), ms(t[0]), mb(peak))
	}
	return nil
}

func record(dataDir string, calls int) {
	const sheets, days = 900, 30
	random, today := rand.New(rand.NewPCG(1, 2)), time.Now().UTC().Truncate(24*time.Hour)
	for sheet := range sheets {
		source, day := sheet/days, today.AddDate(0, 0, -days+sheet%days)
		r := telemetry.NewRecorder(dataDir, telemetry.Source{Connector: fmt.Sprint("server-", source/3), Host: fmt.Sprint("host-", source%3), Scope: "user"}, nil)
		for call := sheet; call < calls; call += sheets {
			r.Called(relay.Call{
				Tool: fmt.Sprint("tool_", random.IntN(30)), BytesIn: random.IntN(500), BytesOut: random.IntN(20_000),
				Start: day.Add(time.Duration(9+random.IntN(8)) * time.Hour), Duration: time.Duration(random.ExpFloat64() * float64(50*time.Millisecond)),
			})
		}
		r.Flush(time.Minute)
	}
}
