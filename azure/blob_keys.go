package azure

// ContainerWith is [Client.Container], with ARM_ACCESS_KEY and the variables
// that go with it read through getenv. The Entra identity stays the client's.
func (c *Client) ContainerWith(containerURL string, getenv func(string) string) (*Container, error) {
	blobs := c.blobs
	blobs.env = getenv
	forBlobs := &Client{tokens: c.tokens, logger: c.logger, timeout: c.timeout, retryDelay: c.retryDelay, blobs: blobs}
	return forBlobs.Container(containerURL)
}
