package main

import (
	"fmt"
	"os"
	"reflect"
)

// helpers' exported methods, each a func(args []string) error, are small
// programs that a benchmark runs as processes: a baseline, a test server.
type helpers struct{}

const helperFlag = "-helper"

// helper returns the command line that runs the method name of [helpers].
func helper(name string, args ...string) ([]string, error) {
	self, err := os.Executable()
	return append([]string{self, helperFlag, name}, args...), err
}

// runHelper runs the helper that the command line names, if it names one.
func runHelper() bool {
	if len(os.Args) < 3 || os.Args[1] != helperFlag {
		return false
	}
	program := reflect.ValueOf(helpers{}).MethodByName(os.Args[2]).Interface().(func([]string) error)
	if err := program(os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return true
}
