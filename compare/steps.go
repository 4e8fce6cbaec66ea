package compare

// remedy is what the steps of a finding are made from.
type remedy struct{}
