package bridge

import (
	"net/url"
	"strings"

	"github.com/mcpform/mcpform/internal/mask"
)

// minSecret keeps short values such as "v1" from garbling a message.
const minSecret = 6

// hide keeps values out of the log, and out of the errors that hosts log.
func (c *client) hide(values ...string) {
	for _, v := range values {
		if len(v) >= minSecret {
			c.Log.Hide(v, mask.Stars)
		}
	}
}

// hideURL hides the login and the query of an address, and what is not known to be harmless in its path.
func (c *client) hideURL(u *url.URL) {
	if password, _ := u.User.Password(); u.User != nil {
		c.hide(u.User.Username(), password, u.User.Username()+":"+password)
	}
	for _, part := range mask.Judge("", u.Scheme+"://"+u.Host+u.Path).Parts(mask.Unknown) {
		if strings.Contains(u.Path, part) {
			c.hide(part)
		}
	}
	c.hide(u.RawQuery)
	for _, values := range u.Query() {
		c.hide(values...)
	}
}
