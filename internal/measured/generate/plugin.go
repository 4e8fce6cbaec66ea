package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/protobuf/encoding/protowire"
)

// plugin is a provider's binary, spoken to in version 5 of Terraform's plugin protocol.
// The protocol's Go types are internal to terraform-plugin-go, so the four calls
// used here go by the field numbers of its tfplugin5.proto.
type plugin struct {
	binary  string
	env     []string
	process *exec.Cmd
	client  *http.Client
	// config is the provider block, kept for the restart after a crash.
	config []byte
}

var errCrashed = errors.New("the provider crashed")

func (p *plugin) start() error {
	p.process = exec.CommandContext(context.Background(), p.binary)
	p.process.Env = append([]string{
		"TF_PLUGIN_MAGIC_COOKIE=d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		"PLUGIN_PROTOCOL_VERSIONS=5",
		// The provider would spend most of its time on logs and on collecting garbage.
		"TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off", "TF_LOG_SDK_MUX=off", "TF_LOG_SDK_FRAMEWORK=off", "GOGC=800", "GOMAXPROCS=1",
	}, p.env...)
	stdout, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.process.Start(); err != nil {
		return err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	handshake := strings.Split(line, "|")
	if len(handshake) < 5 || handshake[2] != "unix" {
		return fmt.Errorf("%s: unexpected handshake %q", p.binary, line)
	}
	transport := &http.Transport{Protocols: new(http.Protocols), DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", handshake[3])
	}}
	transport.Protocols.SetUnencryptedHTTP2(true)
	p.client = &http.Client{Transport: transport, Timeout: 5 * time.Minute}
	return nil
}

func (p *plugin) stop() {
	if p.process.Process != nil {
		_ = p.process.Process.Kill() // It may have crashed.
		_ = p.process.Wait()
	}
}

// call makes one gRPC call. A provider that hangs ends the run, since going
// on would make the result depend on the machine's speed.
func (p *plugin) call(method string, request []byte) (message, error) {
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(request))), request...)
	post, err := http.NewRequestWithContext(context.Background(), http.MethodPost, "http://plugin/tfplugin5.Provider/"+method, bytes.NewReader(frame))
	if err != nil {
		return nil, err
	}
	post.Header.Set("Content-Type", "application/grpc")
	response, err := p.client.Do(post)
	if err == nil {
		defer response.Body.Close()
		frame, err = io.ReadAll(response.Body)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return nil, err
	}
	switch {
	case err != nil:
		return nil, errCrashed
	case len(frame) < 5:
		return nil, fmt.Errorf("%s: %s", method, response.Header.Get("Grpc-Message"))
	}
	return parse(frame[5:]), nil
}

// ask is call for a configured provider, which is started again if the call kills it.
func (p *plugin) ask(method string, request []byte) (message, error) {
	reply, err := p.call(method, request)
	if !errors.Is(err, errCrashed) {
		return reply, err
	}
	p.stop()
	if err := p.start(); err != nil {
		return nil, err
	}
	if err := p.configure(); err != nil {
		// Not wrapped: a second crash must end the run, and not pass for an answer.
		return nil, errors.New("after a crash: " + err.Error())
	}
	return nil, errCrashed
}

func (p *plugin) configure() error {
	reply, err := p.call("Configure", field(2, field(1, p.config)))
	if err != nil {
		return err
	}
	if refusals := diagnostics(reply, 1); len(refusals) > 0 {
		return fmt.Errorf("configure %s: %s", p.binary, refusals[0].text)
	}
	return nil
}

// open starts the provider with these arguments, where it has them, and returns its resource types.
func (p *plugin) open(settings map[string]cty.Value) (map[string]*tfjson.SchemaBlock, error) {
	if err := p.start(); err != nil {
		return nil, err
	}
	reply, err := p.call("GetSchema", nil)
	if err != nil {
		return nil, err
	}
	types := map[string]*tfjson.SchemaBlock{}
	for _, entry := range reply.all(2) {
		types[entry.text(1)] = parseBlock(entry.one(2).one(2))
	}
	block, values := newResource(parseBlock(reply.one(1).one(2))), assignment{}
	for _, a := range block.all() {
		if value, found := settings[a.name]; found && a.parent == block {
			values[a] = value
		}
	}
	if p.config, err = msgpack.Marshal(block.render(nil, values, asConfig), block.element); err != nil {
		return nil, err
	}
	return types, p.configure()
}

func (p *plugin) validate(name string, config cty.Value) ([]diagnostic, error) {
	reply, err := p.ask("ValidateResourceTypeConfig", append(field(1, []byte(name)), dynamic(2, config)...))
	return diagnostics(reply, 1), err
}

func (p *plugin) plan(name string, schema cty.Type, prior, proposed, config cty.Value) (plan, error) {
	request := field(1, []byte(name))
	for i, value := range []cty.Value{prior, proposed, config} {
		request = append(request, dynamic(protowire.Number(2+i), value)...)
	}
	reply, err := p.ask("PlanResourceChange", request)
	if err != nil {
		return plan{}, err
	}
	if refusals := diagnostics(reply, 4); len(refusals) > 0 {
		return plan{refusal: refusals[0].text}, nil
	}
	var result plan
	for _, path := range reply.all(2) {
		result.replace = append(result.replace, dotted(path))
	}
	result.state, err = msgpack.Unmarshal([]byte(reply.one(1).text(1)), schema)
	return result, err
}

func parseBlock(m message) *tfjson.SchemaBlock {
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{}, NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	for _, a := range m.all(2) {
		attribute := &tfjson.SchemaAttribute{
			Required: a.number(4) > 0, Optional: a.number(5) > 0, Computed: a.number(6) > 0, Sensitive: a.number(7) > 0, WriteOnly: a.number(10) > 0,
		}
		_ = attribute.AttributeType.UnmarshalJSON([]byte(a.text(2))) // The provider marshalled it.
		block.Attributes[a.text(1)] = attribute
	}
	modes := []tfjson.SchemaNestingMode{1: tfjson.SchemaNestingModeSingle, tfjson.SchemaNestingModeList, tfjson.SchemaNestingModeSet}
	for _, b := range m.all(3) {
		block.NestedBlocks[b.text(1)] = &tfjson.SchemaBlockType{
			Block: parseBlock(b.one(2)), NestingMode: modes[b.number(3)], MinItems: b.number(4), MaxItems: b.number(5),
		}
	}
	return block
}

// diagnostics returns the errors, without the warnings.
func diagnostics(reply message, number protowire.Number) (found []diagnostic) {
	for _, d := range reply.all(number) {
		if d.number(1) == 1 {
			found = append(found, diagnostic{path: dotted(d.one(4)), text: d.text(2) + "\n" + d.text(3)})
		}
	}
	return found
}

// dotted spells an attribute's path without its indexes.
func dotted(path message) string {
	var names []string
	for _, step := range path.all(1) {
		if name := step.text(1); name != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ".")
}

func dynamic(number protowire.Number, value cty.Value) []byte {
	packed, _ := msgpack.Marshal(value, value.Type()) // Only a marked value fails.
	return field(number, field(1, packed))
}
