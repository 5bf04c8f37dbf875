package cmdline

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcpform/mcpform/internal/suggest"
	"github.com/mcpform/mcpform/schema/ref"
)

// ErrNewer marks a command line that a later release must have written.
// Ignoring part of it could drop a tool filter, so the launch stops.
var ErrNewer = errors.New("this entry needs a newer mcpform; upgrade it and restart the host")

// newFlags starts the flags of a stored command line: that of "serve" or "hook".
func newFlags(name string) *pflag.FlagSet {
	f := pflag.NewFlagSet(name, pflag.ContinueOnError)
	f.SetOutput(io.Discard)
	f.SetInterspersed(false)
	f.SortFlags = false
	return f
}

// parseLine sets the flags, and returns the command that follows them.
func parseLine(flags *pflag.FlagSet, args []string) ([]ref.Text, error) {
	if err := flags.Parse(args); err != nil {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
			var names []string
			flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
			if near, ok := suggest.Nearest("--"+unknown.GetSpecifiedName(), names); ok {
				err = fmt.Errorf("%w (if you typed it, did you mean %s?)", err, near)
			}
			err = fmt.Errorf("%w: %w", err, ErrNewer)
		}
		return nil, err
	}
	var command []ref.Text
	for _, arg := range flags.Args() {
		word, err := Decode(arg)
		if err != nil {
			return nil, err
		}
		command = append(command, word)
	}
	return command, nil
}

// textInto reads a flag that may hold references.
func textInto(dst *ref.Text) func(string) error {
	return func(arg string) (err error) {
		*dst, err = Decode(arg)
		return err
	}
}

// literalInto reads a flag that may hold none.
func literalInto[T ~string](dst *T) func(string) error {
	return func(arg string) error {
		value, err := decodeLiteral(arg)
		*dst = T(value)
		return err
	}
}

// timeoutInto reads a flag in milliseconds.
func timeoutInto(dst *time.Duration) func(string) error {
	return func(arg string) error {
		ms, err := strconv.ParseInt(arg, 10, 64)
		if err != nil || ms <= 0 {
			return errors.New("want a whole number above 0")
		}
		*dst = time.Duration(min(ms, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond
		return nil
	}
}
