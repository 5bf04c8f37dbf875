package parallel

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestEveryErrorComesBackInOrder(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	err := Each([]error{first, nil, second}, func(err error) error { return err })
	if !errors.Is(err, second) || err.Error() != "first\nsecond" {
		t.Errorf("got %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "broken") {
			t.Errorf("recovered %s", cause)
		}
	}()
	_ = Each([]int{1, 2}, func(int) error { panic("broken") })
}
