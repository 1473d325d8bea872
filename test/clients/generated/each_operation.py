"""Runs every operation of the client that openapi-python-client made, as the package `stock`, on an empty store."""

import importlib
import io
import os
import tarfile
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from stock import AuthenticatedClient
from stock import models as m
from stock.types import File

client = AuthenticatedClient(os.environ["KV_URL"], token=os.environ["KV_TOKEN"])
operations = {path.stem: path.parent.name for path in Path("stock/api").glob("*/[a-z]*.py")}
not_run = set(operations)


def respond(name, *args, status=200, caller=client, **named):
    not_run.discard(name)
    module = importlib.import_module(f"stock.api.{operations[name]}.{name}")
    response = module.sync_detailed(*args, client=caller, **named)
    assert response.status_code == status, (name, response)
    return response


def run(name, body=None, *args, **named):
    """The `data` of a success. A field that the file does not describe fails it."""
    data = respond(name, *args, **named, **({} if body is None else {"body": body})).parsed.data
    assert not data.additional_properties, (name, data)
    return data


def file(content):
    return File(payload=io.BytesIO(content))


def json_object(**members):
    return m.JsonObject.from_dict(members)


def await_ready(name, field):
    end = time.monotonic() + 60
    while any(item.state != "ready" for item in getattr(run(name), field)):
        assert time.monotonic() < end, f"{name} never showed ready"
        time.sleep(0.05)


def keys():
    for spelling, key in [("", "a/b?"), ("_encoded", "YS9iPw"), ("_raw", "a/b?")]:
        assert run("write_key" + spelling, file(b'{"n":1}'), key, ttl="1h", if_none_match="*").key == "a/b?"
        merged = respond("merge_key" + spelling, key, body=json_object(n=2), upsert=True)
        read = respond("read_key" + spelling, key)
        for reply in (merged.parsed, read.parsed):
            assert (reply.payload.read().decode() if spelling == "_raw" else reply.data.value) == '{"n":2}'
        respond("read_key" + spelling, key, if_none_match=read.headers["ETag"], status=304)
        respond("head_key" + spelling, key)
        assert run("list_keys", prefix="a", delimiter="/").prefixes == ["a/"]
        assert run("list_keys", prefix64="YQ", values=True, limit=1).entries[0].value == '{"n":2}'
        assert run("delete_key" + spelling, None, key).deleted
        assert respond("read_key" + spelling, key, status=404).parsed.code == "not_found"
    respond("head_keys")


def entries():
    put = m.PutRequest(key="e", value=json_object(n=1), ttl=60, meta=json_object(by="me"), if_="absent")
    version = run("put_entry", put, idempotency_key="i").version
    assert respond("put_entry", body=put, status=412).parsed.current.version == version
    entry = run("get_entry", m.GetRequest(key="e"))
    assert (entry.value, entry.meta["by"], entry.expires > entry.modified) == ('{"n":1}', "me", True)
    assert run("check_entry", m.CheckRequest(key="e", if_=[version])).key == "e"
    assert not run("touch_entry", m.TouchRequest(key="e", ttl="never")).expires
    assert run("patch_entry", m.PatchRequest(key="e", add=m.Additions.from_dict({"n": 2}))).value == '{"n":3}'
    assert run("incr_entry", m.IncrRequest(key64="_w", by=2**60 + 1)).count == 2**60 + 1
    members = [
        m.GetMember(op=m.GetMemberOp.GET, key="none"),
        m.PutMember(op=m.PutMemberOp.PUT, key="n", value=5),
        m.IncrMember(op=m.IncrMemberOp.INCR, key="n"),
        m.TouchMember(op=m.TouchMemberOp.TOUCH, key="n", ttl=60),
        m.CheckMember(op=m.CheckMemberOp.CHECK, key="n", if_="present"),
        m.PatchMember(op=m.PatchMemberOp.PATCH, key="e", merge=json_object(n=4)),
        m.DeleteMember(op=m.DeleteMemberOp.DELETE, key="n"),
    ]
    results = run("run_txn", m.GroupRequest(ops=members)).results
    assert (results[0], results[2].count, results[5].value) == (None, 6, '{"n":4}')
    results = run("run_batch", m.GroupRequest(ops=members)).results
    assert (results[0].code, results[2].data.count, results[6].data.deleted) == ("not_found", 6, True)
    assert run("list_entries", m.ListRequest(reverse=True, limit=1)).entries[0].key64 == "/w=="
    assert run("count_entries", m.CountRequest(delimiter="e")).groups[0].bytes_ == 7
    assert run("delete_entry", m.DeleteRequest(key="e")).deleted
    assert run("purge_entries", m.PurgeRequest(all_=True)).deleted == 1
    assert run("purge_entries", m.PurgeRequest(receipts=True)).deleted == 1


def large_values():
    value = b"v" * ((4 << 20) + 1)
    target = run("begin_upload", m.UploadRequest(key="large", size=len(value)))
    respond("write_object", body=file(value), permit=permit_in(target.url))
    assert run("put_entry", m.PutRequest(key="large", upload=target.upload)).stored
    assert respond("get_entry", body=m.GetRequest(key="large"), status=413).parsed.code == "large_value"
    url = run("get_entry", m.GetRequest(key="large", urls=True)).url
    assert respond("read_object", permit=permit_in(url)).content == value
    assert run("touch_entry", m.TouchRequest(key="large", ttl=60, values=False)).size == len(value)
    assert run("delete_entry", m.DeleteRequest(key="large")).deleted


def permit_in(url):
    return parse_qs(urlsplit(url).query)["permit"][0]


def indexes():
    run("put_entry", m.PutRequest(key="o:1", value=json_object(user="ada", at=1)))
    assert run("create_index", m.IndexDefinition(name="o", prefix="o:", fields=["user", "at"])).name == "o"
    await_ready("list_indexes", "indexes")
    assert run("query_index", m.QueryRequest(index="o", eq=["ada"])).entries[0].key == "o:1"
    assert run("query_index", m.QueryRequest(index="o", eq=["ada"], start=1, count=True)).count == 1
    assert run("drop_index", m.Named(name="o")).fields == ["user", "at"]


def journals():
    assert run("create_journal", m.JournalDefinition(name="j", prefix="j:", keep=172800)).keep == "2d"
    await_ready("list_journals", "journals")
    cursor = run("read_changes", m.ChangesRequest(prefix="j:")).cursor
    for value in "12":
        run("put_entry", m.PutRequest(key="j:k", value=value))
    first, _ = run("read_changes", m.ChangesRequest(prefix="j:", cursor=cursor)).changes
    assert run("read_history", m.HistoryRequest(key="j:k", values=True)).changes[0].previous.value == "1"
    assert run("read_key", None, "j:k", revision=first.revision).value == "1"
    assert run("revert_changes", m.RevertRequest(key="j:k", to=first.revision)).reverted == ["j:k"]
    assert run("erase_history", m.KeyedCursor(key="j:k")).key == "j:k"
    assert run("drop_journal", m.Named(name="j")).prefix == "j:"


def tokens():
    first = run("create_token", m.TokenRequest(name="t", access=m.Access.READ, ttl="1h", default_ttl=60))
    assert run("rotate_token", m.RotateRequest(name="t", grace=0)).token != first.token
    assert [token.name for token in run("list_tokens").tokens] == ["t"]
    assert run("revoke_token", m.Named(name="t")).name == "t"
    assert run("whoami").access == m.Access.ADMIN


def minting():
    grants = [m.Grant(prefix="u:", access=m.Access.WRITE, max_size=9)]
    login = run("create_token", m.TokenRequest(name="login", grants=grants, mint="1h", rate=60))
    minter = AuthenticatedClient(os.environ["KV_URL"], token=login.token)
    minted = run("mint_token", m.TokenMintRequest(subject="1", grants=grants, ttl=60), caller=minter)
    assert (minted.name, minted.rate, minted.grants[0].max_size) == ("login/1", 60, 9)
    assert run("end_token", m.TokenEndRequest(subject="1"), caller=minter).name == "login/1"


def trust_rules():
    grants = [m.Grant(prefix="flags:", access=m.Access.READ)]
    assert run("create_trust", m.TrustCreateRequest(name="flags", public=True, grants=grants)).public
    assert [rule.name for rule in run("list_trust_rules").rules] == ["flags"]
    assert run("drop_trust", m.Named(name="flags")).grants[0].prefix == "flags:"


def terraform():
    assert run("lock_state", m.StateLock(id="a"), "tf/s").key == "tf/s.lock"
    assert respond("lock_state", "tf/s", body=m.StateLock(id="b"), status=423).parsed.id == "a"
    assert respond("write_state", "tf/s", body=file(b"1"), status=423).parsed.code == "locked"
    for name in ["write_state", "put_state"]:
        assert run(name, file(name.encode()), "tf/s", id="a").stored
        assert respond("read_state", "tf/s").parsed.payload.read() == name.encode()
    respond("head_state", "tf/s")
    run("unlock_state", m.StateLock(id="a"), "tf/s")
    assert run("delete_state", None, "tf/s").deleted


def server():
    assert run("show_ring", m.RingRequest(key="k", arcs=True)).arcs
    assert isinstance(run("maintain").done, bool)
    assert run("read_health").store == "disk"
    assert "# TYPE" in respond("read_metrics").parsed
    with tarfile.open(fileobj=io.BytesIO(respond("read_snapshot").content)) as snapshot:
        assert snapshot.getnames()
    assert respond("read_description").content.startswith(b"openapi:")
    assert b"<script" in respond("read_console").content
    for name in ["health", "metrics", "description", "console"]:
        respond("head_" + name)
    for method in ["read", "head"]:
        respond(method + "_console_link", status=308)
        respond(method + "_console_file", "index.html")


for subject in [keys, entries, large_values, indexes, journals, tokens, minting, trust_rules, terraform, server]:
    subject()
assert not not_run, f"these operations did not run: {sorted(not_run)}"
