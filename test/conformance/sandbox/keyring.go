package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Command prepares a program to run in a scratch home.
type Command func(name string, args ...string) *exec.Cmd

// StartBus starts a private session bus in dir, on which nothing starts by itself.
func StartBus(command Command, dir string) (bus *exec.Cmd, address string, err error) {
	config := filepath.Join(dir, "bus.conf")
	bus = command("dbus-daemon", "--nofork", "--print-address", "--config-file", config)
	out, err := bus.StdoutPipe()
	err = errors.Join(err, os.MkdirAll(dir, 0o700), os.WriteFile(config, []byte(`<busconfig><type>session</type><listen>unix:path=`+filepath.Join(dir, "private-bus")+`</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600))
	if err == nil {
		err = bus.Start()
	}
	if err != nil {
		return nil, "", err
	}
	address, err = bufio.NewReader(out).ReadString('\n')
	return bus, strings.TrimSpace(address), err
}

// StartKeyring starts a real, unlocked keyring on the bus that the commands are given.
func StartKeyring(command Command) (*exec.Cmd, error) {
	daemon := command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	daemon.Stdin = strings.NewReader("test")
	if err := daemon.Start(); err != nil {
		return nil, err
	}
	for end := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if out, err := command("mcpform", "secrets", "list").CombinedOutput(); err == nil {
			return daemon, nil
		} else if time.Now().After(end) {
			return nil, errors.Join(fmt.Errorf("the keyring did not start: %s", out), daemon.Process.Kill())
		}
	}
}
