package tfeval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/uuid"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var (
	errArguments = errors.New("invalid arguments")
	// errUnsure is for arguments that Terraform may well accept.
	errUnsure = errors.New("not evaluated")
)

var impure = map[string]bool{"timestamp": true, "plantimestamp": true, "uuid": true, "bcrypt": true}

// typeSensitive functions tell 1 from "1".
var typeSensitive = map[string]bool{
	"jsonencode": true, "yamlencode": true, "contains": true, "index": true, "distinct": true, "matchkeys": true,
}

// library holds the functions of wholly known arguments, by Terraform's names.
var library = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
	"signum": stdlib.SignumFunc, "sum": sumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
	"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "replace": replaceFunc, "split": stdlib.SplitFunc,
	"strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
	"basename": textFunc(path.Base), "dirname": textFunc(path.Dir), "pathexpand": pathExpandFunc,
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc, "timecmp": timeCmpFunc,

	"alltrue": quantifier(false), "anytrue": quantifier(true), "chunklist": stdlib.ChunklistFunc,
	"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc,
	"contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc,
	"flatten": stdlib.FlattenFunc, "index": indexFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
	"slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "transpose": transposeFunc, "values": stdlib.ValuesFunc,
	"zipmap": stdlib.ZipmapFunc, "matchkeys": matchKeysFunc,

	"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),

	"base64decode": base64DecodeFunc, "urlencode": textFunc(url.QueryEscape), "csvdecode": stdlib.CSVDecodeFunc,
	"base64encode": textFunc(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"jsondecode":   stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"base64gzip": textFunc(base64Gzip), "textencodebase64": transcoder(textEncodeBase64), "textdecodebase64": transcoder(textDecodeBase64),
	"yamldecode": yaml.YAMLDecodeFunc, "yamlencode": yaml.YAMLEncodeFunc,

	"md5": digestFunc("md5"), "sha1": digestFunc("sha1"), "sha256": digestFunc("sha256"), "sha512": digestFunc("sha512"),
	"base64sha256": digestFunc("base64sha256"), "base64sha512": digestFunc("base64sha512"),
	"uuidv5": uuid.V5Func, "rsadecrypt": partial(crypto.RsaDecryptFunc),

	"cidrhost": partial(cidr.HostFunc), "cidrsubnet": partial(cidr.SubnetFunc), "cidrsubnets": partial(cidr.SubnetsFunc),
	"cidrnetmask": netmaskFunc,
}

// define makes a function whose arguments may not be null.
func define(run func(args []cty.Value) (cty.Value, error), types ...cty.Type) function.Function {
	parameters := make([]function.Parameter, len(types))
	for i, t := range types {
		parameters[i] = function.Parameter{Type: t}
	}
	return function.New(&function.Spec{
		Params: parameters,
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	})
}

func textFunc(transform func(string) string) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(transform(args[0].AsString())), nil
	}, cty.String)
}

func textTest(test func(text, part string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

type digest struct {
	newHash func() hash.Hash
	encode  func([]byte) string
}

var digests = map[string]digest{
	"md5":          {md5.New, hex.EncodeToString},
	"sha1":         {sha1.New, hex.EncodeToString},
	"sha256":       {sha256.New, hex.EncodeToString},
	"sha512":       {sha512.New, hex.EncodeToString},
	"base64sha256": {sha256.New, base64.StdEncoding.EncodeToString},
	"base64sha512": {sha512.New, base64.StdEncoding.EncodeToString},
}

func (d digest) of(content string) string {
	h := d.newHash()
	h.Write([]byte(content))
	return d.encode(h.Sum(nil))
}

func digestFunc(name string) function.Function { return textFunc(digests[name].of) }

// quantifier is anytrue if an element that is true decides, and alltrue otherwise.
func quantifier(decisive bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		for _, element := range args[0].AsValueSlice() {
			if (!element.IsNull() && element.True()) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return cty.BoolVal(!decisive), nil
	}, cty.List(cty.Bool))
}

// slashedPattern returns the regular expression in a "/pattern/".
func slashedPattern(search string) (string, bool) {
	if len(search) > 1 && search[0] == '/' && search[len(search)-1] == '/' {
		return search[1 : len(search)-1], true
	}
	return "", false
}

var replaceFunc = define(func(args []cty.Value) (cty.Value, error) {
	if pattern, ok := slashedPattern(args[1].AsString()); ok {
		return stdlib.RegexReplace(args[0], cty.StringVal(pattern), args[2])
	}
	return cty.StringVal(strings.ReplaceAll(args[0].AsString(), args[1].AsString(), args[2].AsString())), nil
}, cty.String, cty.String, cty.String)

// partial wraps a function that refuses some arguments which Terraform's own accepts,
// such as an address with leading zeros or a key in another format.
func partial(f function.Function) function.Function {
	return function.New(&function.Spec{
		Params: f.Params(), VarParam: f.VarParam(), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if result, err := f.Call(args); err == nil {
				return result, nil
			}
			return cty.NilVal, errUnsure
		},
	})
}

var netmaskFunc = define(func(args []cty.Value) (cty.Value, error) {
	if strings.Contains(args[0].AsString(), ":") { // Only IPv4 has netmasks.
		return cty.NilVal, errArguments
	}
	return partial(cidr.NetmaskFunc).Call(args)
}, cty.String)

// pathExpandFunc does not know the home directory where Terraform runs.
var pathExpandFunc = define(func(args []cty.Value) (cty.Value, error) {
	if strings.HasPrefix(args[0].AsString(), "~") {
		return cty.NilVal, errUnsure
	}
	return args[0], nil
}, cty.String)

var timeCmpFunc = define(func(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	return cty.NumberIntVal(int64(a.Compare(b))), errors.Join(errA, errB)
}, cty.String, cty.String)

var matchKeysFunc = define(func(args []cty.Value) (cty.Value, error) {
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType || args[0].LengthInt() != args[1].LengthInt() {
		return cty.NilVal, errArguments
	}
	keys, errKeys := convert.Convert(args[1], common)
	search, errSearch := convert.Convert(args[2], common)
	if errKeys != nil || errSearch != nil {
		return cty.NilVal, errUnsure
	}
	var matches []cty.Value
	wanted := search.AsValueSlice()
	for i, key := range keys.Elements() {
		if slices.ContainsFunc(wanted, func(other cty.Value) bool { return key.Equals(other).True() }) {
			matches = append(matches, args[0].Index(i))
		}
	}
	if len(matches) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(matches), nil
}, anyList, anyList, anyList)

var anyList = cty.List(cty.DynamicPseudoType)

var sumFunc = define(func(args []cty.Value) (cty.Value, error) {
	if t := args[0].Type(); !isSequence(t) && !t.IsSetType() || args[0].LengthInt() == 0 {
		return cty.NilVal, errArguments
	}
	total := cty.Zero
	for _, element := range args[0].AsValueSlice() {
		number, err := convert.Convert(element, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, errArguments
		}
		if measure(number).size > maxValueSize {
			return cty.NilVal, errUnsure
		}
		total = total.Add(number)
	}
	return total, nil
}, cty.DynamicPseudoType)

var indexFunc = define(func(args []cty.Value) (cty.Value, error) {
	if isSequence(args[0].Type()) {
		for i, element := range args[0].AsValueSlice() {
			if element.Equals(args[1]).True() {
				return cty.NumberIntVal(int64(i)), nil
			}
		}
	}
	return cty.NilVal, errArguments
}, cty.DynamicPseudoType, cty.DynamicPseudoType)

var transposeFunc = define(func(args []cty.Value) (cty.Value, error) {
	groups := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		for _, element := range list.AsValueSlice() {
			groups[element.AsString()] = append(groups[element.AsString()], key)
		}
	}
	if len(groups) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := map[string]cty.Value{}
	for name, keys := range groups {
		lists[name] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}, cty.Map(cty.List(cty.String)))

// ownFunction returns the functions that need more than wholly known values.
// Most of them only pick or rearrange elements, so an unknown or sensitive
// element must not spread to its neighbours.
func ownFunction(name string) func(call) Value {
	switch name {
	case "length":
		return call.length
	case "lookup":
		return call.lookup
	case "element":
		return call.element
	case "one":
		return call.one
	case "coalesce":
		return call.coalesce
	case "keys":
		return call.keys
	case "merge":
		return call.merge
	case "concat", "flatten", "values", "zipmap", "reverse", "slice", "coalescelist":
		return call.rearrange
	case "tolist", "toset", "tomap":
		return call.toCollection
	case "sensitive", "nonsensitive":
		return call.sensitivity
	case "issensitive", "ephemeralasnull":
		return call.unmarked
	case "rsadecrypt":
		return func(c call) Value { return c.library().Marked(Marks{Sensitive: true}) }
	case "templatestring":
		return call.templateString
	case "file", "filebase64", "filemd5", "filesha1", "filesha256", "filesha512", "filebase64sha256", "filebase64sha512":
		return call.file
	case "fileexists":
		return call.fileExists
	case "fileset":
		return call.fileSet
	case "templatefile":
		return call.templateFile
	case "abspath":
		return call.absPath
	}
	return nil
}
