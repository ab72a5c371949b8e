package artifact

// What Windows' codes mean, after Microsoft's reference of audit events, [MS-ERREF], [MS-SAMR] and RFC 4120.

var logonTypeNames = map[uint32]string{
	0: "system", 2: "interactive", 3: "network", 4: "batch", 5: "service", 7: "unlock", 8: "network, with a clear-text password",
	9: "new credentials", 10: "Remote Desktop", 11: "interactive, from cached credentials", 12: "Remote Desktop, from cached credentials",
	13: "unlock, from cached credentials",
}

var ntStatuses = map[uint32]string{
	0:          noError,
	0xc0000022: "access denied",
	0xc000005e: "no logon server",
	0xc0000064: "no such user",
	0xc000006a: "wrong password",
	0xc000006c: "password against the policy",
	0xc000006d: "wrong name or password",
	0xc000006e: "account restricted",
	0xc000006f: "outside the allowed hours",
	0xc0000070: "workstation not allowed",
	0xc0000071: "password expired",
	0xc0000072: "account disabled",
	0xc000009a: "too few resources",
	0xc00000dc: "server in the wrong state",
	0xc0000133: "clocks too far apart",
	0xc000015b: "logon type not granted",
	0xc000018c: "domain trust failed",
	0xc000018d: "trust between workstation and domain failed",
	0xc0000192: "Netlogon not started",
	0xc0000193: "account expired",
	0xc0000224: "password must be changed",
	0xc0000225: "not found",
	0xc0000234: "account locked out",
	0xc00002ee: "logon left unfinished",
	0xc0000371: "no secret for the account in the local store",
	0xc0000413: "refused by the authentication firewall",
}

var kerberosErrors = map[uint32]string{
	0: noError, 0x6: "no such user", 0x7: "no such service", 0x8: "name not unique", 0x9: "account has no key", 0xc: "refused by policy",
	0xd: "option not possible", 0xe: "encryption type not supported", 0x10: "pre-authentication type not supported",
	0x12: "account disabled, expired or locked out", 0x17: "password expired", 0x18: "wrong password", 0x19: "pre-authentication needed",
	0x1b: "user-to-user needed", 0x1f: "integrity check failed", 0x20: "ticket expired", 0x21: "ticket not yet valid", 0x22: "replay",
	0x25: "clocks too far apart", 0x29: "message modified", 0x3c: "generic error", 0x44: "wrong realm",
}

var encryptionTypes = map[uint32]string{
	0x1: "DES-CBC-CRC", 0x3: "DES-CBC-MD5", 0x11: "AES128", 0x12: "AES256", 0x17: "RC4", 0x18: "RC4 (export)", 0xffffffff: "no ticket",
}

var preAuthentications = map[uint32]string{
	0: "left out", 2: "by password", 15: "by certificate", 16: "by certificate", 17: "by certificate", 138: "by armoured password",
}

var ipProtocols = map[uint32]string{1: "ICMP", 2: "IGMP", 6: "TCP", 17: "UDP", 47: "GRE", 58: "ICMPv6"}

var startTypes = map[uint32]string{0: "boot", 1: "system", 2: "automatic", 3: "manual", 4: "disabled"}

var (
	processRights = flags{all: 0x1fffff, bits: []string{
		"terminate", "create threads", "set the session", "manage memory", "read memory", "write memory", "duplicate handles",
		"create processes", "set quotas", "set information", "query information", "suspend", "query limited information",
		"set limited information",
	}}
	fileRights = flags{all: 0x1f01ff, bits: []string{
		"read data", "write data", "append", "read extended attributes", "write extended attributes", "execute", "delete children",
		"read attributes", "write attributes",
	}}
	keyRights = flags{all: 0xf003f, bits: []string{
		"query values", "set values", "create subkeys", "list subkeys", "be notified", "create links",
	}}
	directoryRights = flags{all: 0xf01ff, bits: []string{
		"create children", "delete children", "list children", "make validated writes", "read properties", "write properties",
		"delete the tree", "list the object", "use an extended right",
	}}
	rightsByObject = map[string]flags{"File": fileRights, "Process": processRights, "Key": keyRights}

	// accountFlags are the SAM's, which events hold, and not those of the directory's userAccountControl.
	accountFlags = flags{bits: []string{
		"account disabled", "home directory required", "password not required", "temporary duplicate account", "normal account",
		"MNS logon account", "interdomain trust account", "workstation trust account", "server trust account", "password never expires",
		"locked out", "reversible password allowed", "smart card required", "trusted for delegation", "not delegated", "DES keys only",
		"no pre-authentication required", "password expired", "trusted to authenticate for delegation",
	}}
)

// controlRights are the directory's rights with which its secrets are copied.
var controlRights = map[string]string{
	"1131f6aa-9c07-11d1-f79f-00c04fc2dcd2": "replicate changes",
	"1131f6ad-9c07-11d1-f79f-00c04fc2dcd2": "replicate all changes, with secrets",
	"89e95b76-444d-4c62-991a-0facbeda640c": "replicate changes in the filtered set",
	"00299570-246d-11d0-a768-00aa006e0529": "reset a password",
}

// messages are the %% codes of the Security log.
var messages = map[uint32]string{
	1537: "delete", 1538: "read permissions", 1539: "change permissions", 1540: "take ownership", 1541: "synchronise",
	1542: "access auditing", 1793: "not set", 1794: "never", 1795: "enabled", 1796: "disabled", 1797: "all",
	1832: "identification", 1833: "impersonation", 1840: "delegation", 1841: "denied by the process's trust label", 1842: "yes", 1843: "no",
	1844: "system", 1845: "not available", 1846: "default", 1847: "disallow MM configuration", 1848: "off", 1849: "automatic",
	1904: "new value", 1905: "value changed", 1906: "value deleted",
	1872: "REG_NONE", 1873: "REG_SZ", 1874: "REG_EXPAND_SZ", 1875: "REG_BINARY", 1876: "REG_DWORD", 1879: "REG_MULTI_SZ", 1883: "REG_QWORD",
	1936: "full token, with no split by UAC", 1937: "elevated token", 1938: "limited token",

	2304: "error during logon", 2305: "account expired", 2306: "Netlogon not started", 2307: "account locked out",
	2308: "logon type not granted", 2309: "password expired", 2310: "account disabled", 2311: "outside the allowed hours",
	2312: "workstation not allowed", 2313: "wrong name or password",
	2456: "open key file", 2457: "delete key file", 2458: "read key from file", 2459: "write key to file",
	2464: "export of a key", 2465: "import of a key", 2480: "open key", 2481: "create key", 2482: "delete key", 2483: "encrypt",
	2484: "decrypt", 2485: "sign hash", 2499: "machine key", 2500: "user key",

	4416: "read data", 4417: "write data", 4418: "append", 4419: "read extended attributes", 4420: "write extended attributes",
	4421: "execute", 4422: "delete children", 4423: "read attributes", 4424: "write attributes",
	4432: "query values", 4433: "set values", 4434: "create subkeys", 4435: "list subkeys", 4436: "be notified", 4437: "create links",
	4480: "terminate", 4481: "create threads", 4482: "set the session", 4483: "manage memory", 4484: "read memory", 4485: "write memory",
	4486: "duplicate handles", 4487: "create processes", 4488: "set quotas", 4489: "set information", 4490: "query information",
	7680: "create children", 7681: "delete children", 7682: "list children", 7683: "make validated writes", 7684: "read properties",
	7685: "write properties", 7686: "delete the tree", 7687: "list the object", 7688: "use an extended right",
	8099: "read a credential", 8100: "list credentials",

	8272: "System", 8273: "Logon/Logoff", 8274: "Object Access", 8275: "Privilege Use", 8276: "Detailed Tracking", 8277: "Policy Change",
	8278: "Account Management", 8279: "DS Access", 8280: "Account Logon",
	8448: "success removed", 8449: "success added", 8450: "failure removed", 8451: "failure added",
	12288: "Security State Change", 12289: "Security System Extension", 12290: "System Integrity", 12291: "IPsec Driver",
	12292: "Other System Events", 12544: "Logon", 12545: "Logoff", 12546: "Account Lockout", 12548: "Special Logon",
	12551: "Other Logon/Logoff Events", 12800: "File System", 12801: "Registry", 12802: "Kernel Object", 12803: "SAM",
	12804: "Other Object Access Events", 12807: "Handle Manipulation", 12808: "File Share", 12809: "Filtering Platform Packet Drop",
	12810: "Filtering Platform Connection", 12811: "Detailed File Share", 12812: "Removable Storage", 13056: "Sensitive Privilege Use",
	13312: "Process Creation", 13313: "Process Termination", 13568: "Audit Policy Change", 13569: "Authentication Policy Change",
	13824: "User Account Management", 13825: "Computer Account Management", 13826: "Security Group Management",
	14080: "Directory Service Access", 14081: "Directory Service Changes", 14336: "Credential Validation",
	14337: "Kerberos Service Ticket Operations", 14339: "Kerberos Authentication Service",

	14592: "inbound", 14593: "outbound", 14597: "transport", 14608: "resource assignment", 14609: "listen", 14610: "receive or accept",
	14611: "connect", 14674: "value added", 14675: "value deleted", 14676: "Active Directory Domain Services",
}
