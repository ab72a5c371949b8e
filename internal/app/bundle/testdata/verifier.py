"""Verifies a Daubert case or bundle from docs/formats/case-format.md alone, with the standard library.

usage: verifier.py CASE_OR_BUNDLE [FINGERPRINT HEAD]
"""

import base64
import hashlib
import json
import sqlite3
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

# Ed25519 verification, after RFC 8032.
PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493
D = -121665 * pow(121666, -1, PRIME) % PRIME


def add(p, q):
    (x1, y1), (x2, y2) = p, q
    t = D * x1 * x2 * y1 * y2
    return (x1 * y2 + x2 * y1) * pow(1 + t, -1, PRIME) % PRIME, (y1 * y2 + x1 * x2) * pow(1 - t, -1, PRIME) % PRIME


def times(n, p):
    result = (0, 1)
    while n:
        if n & 1:
            result = add(result, p)
        p, n = add(p, p), n >> 1
    return result


def point(encoded):
    sign, y = divmod(int.from_bytes(encoded, "little"), 2**255)
    square = (y * y - 1) * pow(D * y * y + 1, -1, PRIME) % PRIME
    x = pow(square, (PRIME + 3) // 8, PRIME)
    if x * x % PRIME != square:
        x = x * pow(2, (PRIME - 1) // 4, PRIME) % PRIME
    need(x * x % PRIME == square, "a key or signature is no point")
    return (x if x & 1 == sign else PRIME - x), y


def signed(key, message, signature):
    base = point((4 * pow(5, -1, PRIME) % PRIME).to_bytes(32, "little"))
    s = int.from_bytes(signature[32:], "little")
    h = int.from_bytes(hashlib.sha512(signature[:32] + key + message).digest(), "little") % ORDER
    return s < ORDER and times(s, base) == add(point(signature[:32]), times(h, point(key)))


def need(condition, failure):
    if not condition:
        sys.exit("FAILED " + failure)


def sha(content):
    return hashlib.sha256(content).hexdigest()


def need_file(path, want):
    need(path.is_file() and (path.stat().st_size, sha(path.read_bytes())) == (want["size"], want["sha256"]), f"file {want['path']}")


def signer(checkpoint):
    key = base64.b64decode(checkpoint["public_key"])
    text = "daubert ledger 1\n{entries}\n{size}\n{head}\n".format(**checkpoint)
    need(signed(key, text.encode(), base64.b64decode(checkpoint["signature"])), "checkpoint")
    return sha(key)


def read_ledger(case):
    checkpoint = json.loads((case / "checkpoint.json").read_bytes())
    signers, entries, head = {signer(checkpoint)}, [], "0" * 64
    content = (case / "ledger.jsonl").read_bytes()[: checkpoint["size"]]
    for line in content.split(b"\n")[:-1]:
        entry = json.loads(line)
        need(line[-75:] == b',"hash":"%s"}' % sha(line[:-75]).encode(), f"ledger line {len(entries) + 1}")
        need((entry["seq"], entry["prev"]) == (len(entries) + 1, head), f"ledger line {len(entries) + 1}")
        if entry["type"] == "ledger.signer":
            signers.add(entry["data"]["fingerprint"])
            if previous := entry["data"].get("previous"):
                need(previous["head"] == head, "change of signer")
                signers.add(signer(previous))
        head = entry["hash"]
        entries.append(entry)
    need((len(entries), len(content), head) == (checkpoint["entries"], checkpoint["size"], checkpoint["head"]), "ledger end")
    return checkpoint, entries, signers


def of_type(entries, name):
    return [entry for entry in entries if entry["type"] == name]


def check_manifest(case, entries):
    manifest = json.loads((case / "case.json").read_bytes())
    created = of_type(entries, "case.created")[0]["data"]
    need(manifest["format"] == 1 and all(manifest.get(k) == created.get(k) for k in ("format", "id", "created", "synthetic")), "case.json")
    listed = [dict(file, root=root["name"]) for root in manifest["evidence"] for file in root["files"]]
    sealed = of_type(entries, "evidence.sealed")
    finished = max((entry["seq"] for entry in of_type(entries, "triage.finished")), default=0)
    need(all(file in [entry["data"] for entry in sealed] for file in listed), "case.json")
    need(all(entry["data"] in listed for entry in sealed if entry["seq"] < finished), "case.json")
    return manifest, [entry["data"] for entry in sealed]


def check_store(case, entries):
    store = sqlite3.connect((case / "store.db").resolve().as_uri() + "?mode=ro", uri=True)
    need(store.execute("PRAGMA integrity_check").fetchone() == ("ok",), "store")
    rows = store.execute("SELECT seq, kind, key, CAST(body AS BLOB) FROM documents WHERE seq <= ? ORDER BY seq", [len(entries)]).fetchall()
    have = {seq: {"kind": kind, "key": key, "sha256": sha(body)} for seq, kind, key, body in rows}
    need(have == {entry["seq"]: entry["stored"] for entry in entries if "stored" in entry}, "store documents")
    current = {(kind, key): json.loads(body) for _, kind, key, body in rows}
    for (kind, _), document in current.items():
        if kind in ("source", "output"):
            blocks = store.execute("SELECT number, first, last, body FROM blocks WHERE source = ? ORDER BY number", [document["id"]])
            need(document["blocks"] == sha(b"".join(b"%d %d %d %d\n%s" % (*row[:3], len(row[3]), row[3]) for row in blocks)), "store blocks")
    return rows, current


def P(*values):
    return b"".join(b"%d:%s\n" % (len(text), text) for text in (str(value).encode() for value in values))


def keys(document, names):
    return P(*(document.get(name, "") for name in names.split()))


def L(items):
    items = [items] if isinstance(items, str) else items or []
    return P(len(items), *items)


def Q(fields):
    return P(len(fields)) + b"".join(P(name) + L(fields[name]) for name in sorted(fields, key=str.encode))


def asserted(finding):
    text = keys(finding, "id title summary severity") + P(finding.get("former_outcome", finding["outcome"]))
    text += L(finding.get("techniques")) + L(finding.get("premises"))
    for claim in finding["claims"] or []:
        query = claim.get("query", {})
        text += keys(claim, "says subject record time host count") + Q(claim.get("fields", {}))
        text += keys(query, "host kind from to") + Q(query.get("fields", {}))
        if claim["says"] == "linked":
            text += keys(claim, "relation from via")
    return text


def check_reviews(case_id, rows, current):
    for seq, kind, key, body in rows:
        if kind == "review":
            review = json.loads(body)
            who = review["examiner"]
            text = b"daubert examiner 1\n" + P("review", who["name"], case_id) + keys(review, "id ledger action target digest host note time")
            if any(name in review for name in ("title", "severity", "offset", "cites")):
                text += keys(review, "title severity offset") + L(review.get("cites", []))
            need((review["ledger"], review["id"]) == (seq, key), f"review {key}")
            need(signed(base64.b64decode(who["public_key"]), text, base64.b64decode(who["signature"])), f"review {key}")
            if "digest" in review:
                about = review.get("cites", []) if review["action"] == "answer" else [review["target"]]
                digest = sha(b"".join(asserted(current["finding", name]) for name in about))
                print(key, "is current" if review["digest"] == digest else "is void")


def check_case(case, pins, evidence):
    checkpoint, entries, signers = read_ledger(case)
    if pins:
        need(signers == {pins[0]}, "signer")
        need(pins[1] in [entry["hash"] for entry in entries], "head")
    manifest, sealed = check_manifest(case, entries)
    check_reviews(manifest["id"], *check_store(case, entries))
    if (case / "report.html").exists():
        page = (case / "report.html").read_bytes()
        heads = [(entry["hash"].encode(), entry["data"]["sha256"]) for entry in of_type(entries, "report.written")]
        exported = any(sha(page) == entry["data"]["sha256"] for entry in of_type(entries, "report.exported"))
        need(exported or any(head in page and sha(page.replace(head, b"<ledger-head/>")) == want for head, want in heads), "report.html")
    outputs = [e["data"][stream] for e in of_type(entries, "output.stored") for stream in ("stdout", "stderr", "json") if stream in e["data"]]
    for output in outputs:
        need_file(case / output["path"], output)
    roots = {root["name"]: root for root in manifest["evidence"]}
    for file in sealed if evidence else []:
        need_file(evidence(roots[file["root"]]) / file["path"], file)
    own = ["case.json", "checkpoint.json", "ledger.jsonl", "store.db", "report.html"] + [output["path"] for output in outputs]
    return checkpoint, entries[-1], {"case/" + name for name in own} | {"evidence/{root}/{path}".format(**file) for file in sealed if evidence}


def check_bundle(path, pins, folder):
    archive = zipfile.ZipFile(path)
    text = archive.read("certificate.json")
    certificate = json.loads(text)
    need(certificate["bundle_format"] == 1, "bundle format")
    need(signed(base64.b64decode(certificate["public_key"]), b"daubert bundle 1\n" + text, archive.read("certificate.sig")), "certificate")
    names = sorted(name for name in archive.namelist() if not name.endswith("/"))
    need(names == sorted([file["path"] for file in certificate["files"]] + ["certificate.json", "certificate.sig"]), "members")
    need(not any(name.startswith("/") or ".." in PurePosixPath(name).parts for name in names), "members")
    archive.extractall(folder)
    for file in certificate["files"]:
        need_file(folder / file["path"], file)
    inside = (lambda root: folder / "evidence" / root["name"]) if certificate["with_evidence"] else None
    checkpoint, last, vouched = check_case(folder / "case", pins, inside)
    need(all(checkpoint[k] == certificate[k] for k in ("head", "public_key")) and last["type"] == "bundle.made", "certificate")
    documents = {file["path"]: file["sha256"] for file in certificate["files"] if file["path"] not in {*vouched, "timestamp.tsr"}}
    need(last["data"] == {"with_evidence": certificate["with_evidence"], "documents": documents}, "documents")


def main(path, *pins):
    if Path(path).is_dir():
        check_case(Path(path), pins, lambda root: Path(root["location"]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            check_bundle(path, pins, Path(folder))
    print("verified")


main(*sys.argv[1:])
