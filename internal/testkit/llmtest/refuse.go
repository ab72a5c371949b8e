package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// request is the vendors' requests, laid over each other.
type request struct {
	Model           string
	Messages, Input []json.RawMessage
	System          []struct{ Text string }
	Tools           []declaration
	Format          any
	Response        any `json:"response_format"`
	Truncate, Store *bool
	Think           any
	Include         []string
}

type declaration struct {
	Name       string
	Strict     *bool
	Parameters schema
	Input      schema `json:"input_schema"`
	Function   *declaration
}

type schema struct {
	Type       any
	Items      *schema
	Properties map[string]*schema
	Additional any `json:"additionalProperties"`
}

// parameters lists what each API takes, of those that another one does.
var parameters = map[string]string{
	"anthropic": "model messages tools stream system max_tokens cache_control",
	"openai":    "model input tools stream instructions max_output_tokens store include prompt_cache_key",
	"gemini":    "model messages tools stream max_tokens response_format",
	"groq":      "model messages tools stream max_completion_tokens response_format",
	"ollama":    "model messages tools stream format options think truncate shift",
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// refusal says why the vendor would refuse the request, or do with it what Daubert must not let it do.
func (s *Server) refusal(r request, body []byte) error {
	var given map[string]json.RawMessage
	_ = json.Unmarshal(body, &given)
	for name, value := range given {
		if known := strings.Fields(parameters[s.provider]); len(known) > 0 && !slices.Contains(known, name) {
			return fmt.Errorf("unknown parameter %s", name)
		} else if string(value) == "null" {
			return fmt.Errorf("%s is null", name)
		}
	}
	switch {
	case r.Model != "m-1":
		return fmt.Errorf("there is no model %q", r.Model)
	case r.constrained() && r.Tools != nil:
		return errors.New("a schema for the reply does not go with tools")
	case s.provider == "ollama" && (r.Truncate == nil || *r.Truncate):
		return errors.New("old messages would be dropped without a word")
	case s.provider == "openai" && (r.Store == nil || *r.Store):
		return errors.New("the evidence would be stored for 30 days")
	case slices.ContainsFunc(r.System, func(block struct{ Text string }) bool { return block.Text == "" }):
		return errors.New("text content blocks must be non-empty")
	}
	for _, tool := range r.Tools {
		if err := s.checkTool(tool); err != nil {
			return err
		}
	}
	return nil
}

func (r request) constrained() bool { return r.Format != nil || r.Response != nil }

func (s *Server) checkTool(tool declaration) error {
	switch {
	case s.provider == "anthropic":
		tool.Parameters = tool.Input
	case s.provider == "openai" && (tool.Strict == nil || *tool.Strict):
		return errors.New("a strict schema must require every property")
	case s.provider != "openai" && tool.Function != nil:
		tool = *tool.Function
	}
	if !toolName.MatchString(tool.Name) || tool.Parameters.Type != "object" {
		return fmt.Errorf("tool %q needs a plain name and an object for its parameters", tool.Name)
	}
	if s.provider == "gemini" {
		return tool.Parameters.checkForGemini(tool.Name)
	}
	return nil
}

func (s *schema) checkForGemini(path string) error {
	_, oneType := s.Type.(string)
	switch {
	case !oneType:
		return fmt.Errorf("%s must have one type", path)
	case s.Additional != nil:
		return fmt.Errorf("%s: unknown name additionalProperties", path)
	case s.Type == "object" && len(s.Properties) == 0 && strings.Contains(path, "."):
		return fmt.Errorf("%s.properties should be non-empty for OBJECT type", path)
	case s.Type == "array" && s.Items == nil:
		return fmt.Errorf("%s.items is missing", path)
	case s.Type == "array":
		return s.Items.checkForGemini(path + ".items")
	}
	for name, property := range s.Properties {
		if err := property.checkForGemini(path + "." + name); err != nil {
			return err
		}
	}
	return nil
}
