package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestOwnershipScripts(t *testing.T) { testscript.Run(t, paramsWithExits("ownership")) }
