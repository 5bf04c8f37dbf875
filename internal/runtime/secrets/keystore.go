package secrets

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/godbus/dbus/v5"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// ErrUnavailable means that the keystore is missing, locked or silent.
var ErrUnavailable = errors.New("cannot use the keystore")

// UnavailableError is [ErrUnavailable] with its cause.
type UnavailableError struct{ cause error }

func (e UnavailableError) Error() string   { return e.Problem() + "\n" + e.Fix() }
func (e UnavailableError) Unwrap() []error { return []error{ErrUnavailable, e.cause} }

// Problem is the message without the fix.
func (e UnavailableError) Problem() string { return fmt.Sprintf("%v: %v", ErrUnavailable, e.cause) }

// Fix has a line for each way out.
func (UnavailableError) Fix() string {
	unlock := "Start and unlock a Secret Service, such as GNOME Keyring or KWallet"
	switch runtime.GOOS {
	case "darwin":
		unlock = "Unlock the login keychain (security unlock-keychain)"
	case "windows":
		unlock = "Sign in to a desktop session, which has the Credential Manager"
	}
	return unlock + ".\nOn a machine without one, give the secret a command in the manifest: " +
		`secrets: NAME: command: ["op", "read", "op://vault/item/field"]`
}

// findKeystore names the session bus for go-keyring, which would otherwise run
// dbus-launch and leave a bus with an empty keyring behind on every call.
func findKeystore() error {
	given := os.Getenv(busVariable)
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || given != "" && given != "autolaunch:" {
		return nil
	}
	address, err := busIn(os.Getenv("XDG_RUNTIME_DIR"), "/run/user/"+strconv.Itoa(os.Getuid()))
	if err != nil {
		return err
	}
	return os.Setenv(busVariable, address)
}

func busIn(dirs ...string) (string, error) {
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		socket := filepath.Join(dir, "bus")
		if _, err := os.Stat(socket); err == nil {
			return "unix:path=" + dbus.EscapeBusAddressValue(socket), nil
		}
	}
	return "", errors.New("there is no D-Bus session (" + busVariable + " is not set)")
}
