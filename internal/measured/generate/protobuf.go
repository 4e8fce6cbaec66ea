package main

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protobuf message: the raw values of each field.
type message map[protowire.Number][][]byte

func parse(data []byte) message {
	m := message{}
	for {
		number, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return m
		}
		value := data[protowire.SizeTag(number):length]
		if kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		m[number], data = append(m[number], value), data[length:]
	}
}

func (m message) text(number protowire.Number) string { return string(bytes.Join(m[number], nil)) }

func (m message) one(number protowire.Number) message { return parse(bytes.Join(m[number], nil)) }

func (m message) number(number protowire.Number) uint64 {
	value, _ := protowire.ConsumeVarint(bytes.Join(m[number], nil))
	return value
}

func (m message) all(number protowire.Number) (messages []message) {
	for _, value := range m[number] {
		messages = append(messages, parse(value))
	}
	return messages
}

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}
