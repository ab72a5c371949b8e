# The rules that every policy has. They read the lists of the YAML policy from data.daubert.settings.
package daubert.builtin

import data.daubert.settings

# Nothing is admitted unless the input names something that these rules have seen.
default admitted := false

admitted if count(input.calls) + count(input.accesses) + count(input.variables) + count(input.hazards) > 0

deny contains reason("denied-binary", "the policy denies %s", [call.program], "use another tool; `daubert policy show --tools` lists them") if {
	some call in input.calls
	call.program in settings.denied_binaries
}

deny contains reason("blocked-flag", "the policy blocks %s for %s", [flag, call.program], "leave the flag out") if {
	some call in input.calls
	some flag in settings.tool_blocked_flags[call.program]
	flag in call.flags
}

deny contains reason("dangerous-flag", "the policy denies %s, given to %s", [flag, call.program], "leave the flag out, or list it under tool_allowed_flags") if {
	some call in input.calls
	some flag in call.flags & settings.dangerous_flags[call.described]
	not settings.tool_allowed_flags[call.program][flag]
}

deny contains reason("metacharacter", "an argument of %s holds %s", [call.program, text], "the policy's shell_metacharacters forbids it") if {
	some text in settings.shell_metacharacters
	some call in input.calls
	strings.count(concat("\n", call.argv), text) > 0
}

deny contains reason("embedded-program", "the %s program matches awk_danger_regex", [call.program], "only print, and let the shell redirect") if {
	settings.awk_danger_regex != ""
	some call in input.calls
	call.program in settings.awk_program_tools
	regex.match(settings.awk_danger_regex, call.scripts[_])
}

deny contains reason("blocked-output", "%s would %s %s, which the policy protects", [use.program, use.mode, use.path], "write elsewhere in the work folder") if {
	some use in input.accesses
	some folder in settings.unchangeable[use.mode]
	inside(use.path, folder)
	not above_work(folder)
}

# No rule can speak for text that was not read to its end.
deny contains hazard if {
	some hazard in input.hazards
	hazard.rule in {"syntax", "too-large"}
}

deny contains violation if {
	not settings.allow_everything
	some violation in standard
}

standard contains hazard if some hazard in input.hazards

standard contains call.refusal if {
	some call in input.calls
	call.refusal
	not call.program in settings.named_programs
}

standard contains reason("unlisted-program", "no rule allows %s", [call.program], "use a tool from `daubert policy show --tools`, or name it under allowed_binaries or ask in a policy") if {
	some call in input.calls
	not call.described
	not call.program in settings.named_programs
}

standard contains reason("untrusted-program", "%s is not an installed program", [call.path], "call an installed tool by its name; nothing in the evidence or the work folder may run") if {
	some call in input.calls
	call.path
	not installed(call)
}

standard contains reason("variable", "setting %s changes what programs load or do", [name], "leave it unset, or use a lower-case name for a variable of your own") if {
	some name in input.variables
	regex.match(settings.denied_variables, name)
}

standard contains reason(zone[0], "%s would %s %s, %s", [use.program, use.mode, use.path, zone[1]], hint) if {
	some use in input.accesses
	use.mode in {"write", "remove"}
	zone := {
		"evidence": ["evidence-read-only", "which is evidence"],
		"case": ["case-read-only", "which belongs to the case's record"],
		"protected": ["protected-path", "which holds keys or the guard's own settings"],
		"host": ["outside-work", "which is outside the work folder"],
	}[use.zone]
	hint := sprintf("write only under %s; %s", [input.work, object.get(use, "hint", "to change a file, copy it there first")])
}

standard contains reason("protected-parent", "%s would %s %s, and with it %s", [use.program, use.mode, use.path, use.holds], "name single files in the work folder") if {
	some use in input.accesses
	use.holds
	use.mode in {"write", "remove"}
}

standard contains reason("protected-path", "%s would read %s, which holds keys or the guard's own settings", [use.program, path], "name the evidence or the work folder") if {
	some use in input.accesses
	use.mode in {"read", "list"}
	path := secret(use)
}

standard contains reason("blocked-input", "%s would read %s, which belongs to this machine and not to the evidence", [use.program, use.path], "give the file's full path inside the evidence") if {
	some use in input.accesses
	use.zone == "host"
	use.mode in {"read", "list"}
	not use.disk
	some folder in settings.blocked_input_dirs
	overlaps(use, folder)
	not strings.any_prefix_match(concat("", [use.path, "/"]), settings.blocked_input_exceptions)
}

# An approval covers a rule, so each program has its own.
ask contains reason(concat("-", ["ask", call.program]), "%s: %s", [call.program, rule.reason], "a person must approve it with `daubert approve`") if {
	some rule in settings.ask
	some call in input.calls
	selects(rule.programs, {call.program})
	selects(rule.flags, call.flags)
}

# Outside the sandbox, nothing else would stop a flag that writes or runs a command.
ask contains reason("unknown-flag", "the tool table lacks %s for %s, so it may write or run a command", [flag, call.program], "use `daubert run`, or have a person approve it with `daubert approve`") if {
	not input.sandboxed
	not settings.allow_everything
	some call in input.calls
	not call.program in settings.named_programs
	some flag in call.unknown_flags
}

selects(wanted, _) if count(wanted) == 0

selects(wanted, given) if count(wanted & given) > 0

installed(call) if {
	call.zone == "host"
	strings.any_prefix_match(concat("", [call.path, "/"]), settings.program_dirs)
}

secret(use) := use.path if use.zone == "protected"

else := use.holds

overlaps(use, folder) if inside(use.path, folder)

overlaps(use, folder) if {
	use.mode == "read"
	inside(folder, concat("", [trim_right(use.path, "/"), "/"]))
}

# The work folder stays writable under a listed folder such as /home or /cases.
above_work(folder) if inside(input.work, folder)

# Every listed folder ends in a slash.
inside(path, folder) if startswith(concat("", [path, "/"]), folder)

reason(rule, format, values, hint) := {"rule": rule, "cause": sprintf(format, values), "hint": hint}
