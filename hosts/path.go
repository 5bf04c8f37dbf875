package hosts

import "strings"

// Path is a file or folder of a host, written with forward slashes. It starts at
// "~", at an environment variable such as "$CODEX_HOME", at one of these, or
// else at the project's root:
//
//	$XDG     $XDG_CONFIG_HOME, or ~/.config
//	$APP     $XDG on Linux, ~/Library/Application Support on macOS, %APPDATA% on Windows
//	$ETC     /etc, which Windows does not have
//	$SYSTEM  /etc on Linux, /Library/Application Support on macOS, %ProgramData% on Windows
//
// It applies only if its variable is set and, with OS, When or Unless, if those hold.
type Path struct {
	Template string
	// OS is a GOOS value.
	OS string
	// When is a template that must exist. One "*" in both stands for the folder
	// that matches.
	When string
	// Unless is a variable that moves the file elsewhere when it is set.
	Unless string
}

// InProject reports whether the path starts at the project's root.
func (p Path) InProject() bool {
	start, _ := splitStart(p.Template)
	return start == "$PROJECT"
}

func at(template string) Path { return Path{Template: template} }

func (p Path) on(os string) Path {
	p.OS = os
	return p
}

func (p Path) when(template string) Path {
	p.When = template
	return p
}

func (p Path) unless(variable string) Path {
	p.Unless = variable
	return p
}

// paths is a list of paths that always apply.
func paths(templates ...string) []Path {
	list := make([]Path, len(templates))
	for i, template := range templates {
		list[i] = at(template)
	}
	return list
}

// anyOf is the first of the templates that exists, or else the last.
func anyOf(templates ...string) []Path {
	list := paths(templates...)
	for i := range list[:len(list)-1] {
		list[i].When = list[i].Template
	}
	return list
}

// others lists further files that all have one effect.
func others(effect Effect, templates ...string) []Other {
	return othersAt(effect, nil, paths(templates...)...)
}

// othersAt is [others] for paths with conditions.
func othersAt(effect Effect, root []string, paths ...Path) []Other {
	list := make([]Other, len(paths))
	for i, p := range paths {
		list[i] = Other{Path: p, Root: root, Effect: effect}
	}
	return list
}

// movable is a file in a folder that a variable can replace. Only one of the two paths applies.
func movable(variable, folder, file string) []Path {
	return []Path{at("$" + variable + "/" + file), at(folder + "/" + file).unless(variable)}
}

func splitStart(template string) (start, rest string) {
	if !strings.HasPrefix(template, "~") && !strings.HasPrefix(template, "$") {
		return "$PROJECT", template
	}
	start, rest, _ = strings.Cut(template, "/")
	return start, rest
}
