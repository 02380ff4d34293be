import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dask
import e3sym
import pytest
from distributed import Client, Future, LocalCluster

GROUPS = ["C2v", "C3v", "D4h", "C5"]


@pytest.fixture
def make_files(tmp_path, monkeypatch):
    """Relative paths, and the group of each. One file is damaged."""
    monkeypatch.chdir(tmp_path)

    def make(count):
        os.mkdir("shapes")
        groups = {f"shapes/{i:04} é.ply": GROUPS[i % 4] for i in range(count)}
        for i, (path, group) in enumerate(groups.items()):
            if i < 4:
                e3sym.write(path, e3sym.sample(group))
            else:
                os.link(f"shapes/{i % 4:04} é.ply", path)
        (tmp_path / "shapes/broken.ply").write_text("ply\nformat")
        return {**groups, "shapes/broken.ply": None}

    return make


def lines_of(path):
    with open(path) as file:
        return [json.loads(line) for line in file]


def assert_complete(records, groups):
    assert len(records) == len(groups)
    assert {record["file"]: record.get("group") for record in records} == groups
    assert ["broken.ply" in record["error"] for record in records if "error" in record] == [True]


def wait_for_lines(path, count):
    deadline = time.monotonic() + 120
    while not path.exists() or path.read_bytes().count(b"\n") < count:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_local_threads(make_files, capsys):
    groups, stream = make_files(12), io.StringIO()
    records = e3sym.detect_many(["shapes", "./shapes/broken.ply"], stream, bar=True)
    assert [record["file"] for record in records] == list(groups)
    assert_complete(records, groups)
    assert_complete([json.loads(line) for line in stream.getvalue().splitlines()], groups)
    assert "13/13" in capsys.readouterr().err


@pytest.mark.parametrize("cut", [0, 1, 20])
def test_resuming_redoes_only_what_is_missing(make_files, tmp_path, cut):
    groups, out = make_files(12), tmp_path / "out.jsonl"
    e3sym.detect_many(list(groups)[:6], out)
    out.write_bytes(out.read_bytes()[: -cut or None])
    for line in out.read_text().splitlines()[: 5 if cut > 1 else 6]:
        os.remove(json.loads(line)["file"])
    assert_complete(e3sym.detect_many(groups, out), groups)
    assert_complete(lines_of(out), groups)


def test_failures_stay_unless_retried(make_files):
    groups = make_files(4)
    e3sym.detect_many("shapes", "out.jsonl")
    e3sym.write("shapes/broken.ply", e3sym.sample("chair"))
    assert_complete(e3sym.detect_many("shapes", "out.jsonl"), groups)
    e3sym.detect_many("shapes", "out.jsonl", retry_failed=True)
    assert sorted(record["group"] for record in lines_of("out.jsonl")) == sorted([*GROUPS, "Cs"])


def test_other_options_and_other_files_are_refused(make_files, tmp_path):
    make_files(4)
    e3sym.detect_many("shapes", "out.jsonl", tolerance=0.02)
    e3sym.detect_many("shapes", "out.jsonl", tolerance=0.02, threads=1)
    with pytest.raises(e3sym.ArgumentError, match="options"):
        e3sym.detect_many("shapes", "out.jsonl")
    with pytest.raises(e3sym.ArgumentError, match="tolerance"):
        e3sym.detect_many("shapes", "new.jsonl", tolerance=-1)
    assert len(lines_of("out.jsonl")) == 5
    (tmp_path / "notes").write_text("precious")
    with pytest.raises(e3sym.FormatError, match="line 1"):
        e3sym.detect_many("shapes", "notes")
    assert (tmp_path / "notes").read_text() == "precious"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(make_files, tmp_path, number):
    groups, out = make_files(600), tmp_path / "out.jsonl"
    script = "import e3sym, signal; signal.signal(2, signal.default_int_handler); "
    script += "e3sym.detect_many('shapes', 'out.jsonl')"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.DEVNULL) as child:
        wait_for_lines(out, 5)
        child.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(e3sym.FileError, match="another run"):
                e3sym.detect_many("shapes", out)
        finally:
            child.send_signal(number)
            child.send_signal(signal.SIGCONT)
    assert out.read_bytes().count(b"\n") < len(groups)
    e3sym.detect_many("shapes", out)
    assert_complete(lines_of(out), groups)


@contextlib.contextmanager
def cluster(folder, nanny):
    """A scheduler and two worker processes on this machine, started in another folder."""
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **local) as scheduler, Client(scheduler) as client:
        line = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        line += ["--host=127.0.0.1", "--nthreads=1", "--no-dashboard", nanny]
        line += ["--dashboard-address=127.0.0.1:0", f"--local-directory={folder / 'dask'}"]
        workers = [subprocess.Popen(line, cwd="/", stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield client, workers
        finally:
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.wait()


def test_dask_loses_nothing_when_a_worker_is_killed(make_files, tmp_path):
    groups, out = make_files(800), tmp_path / "out.jsonl"
    model = e3sym.train([e3sym.sample("chair")] * 2, epochs=0)
    with cluster(tmp_path, "--no-nanny") as (client, workers), ThreadPoolExecutor() as beside:
        run = beside.submit(e3sym.detect_many, "shapes", out, client=client, model=model)
        wait_for_lines(out, 50)
        workers[0].kill()
        assert out.read_bytes().count(b"\n") < len(groups)
        assert_complete(run.result(timeout=300), groups)
        assert len(client.nthreads()) == 1
    assert_complete(lines_of(out), groups)


def test_dask_redoes_a_result_that_is_lost_as_it_is_fetched(make_files, monkeypatch):
    groups, fetch, lost = make_files(4), Future._result, []

    async def fetch_and_lose(future, raiseit=True):
        result = await fetch(future, raiseit)
        if not lost:
            lost.append(future._state.lose())
        return result

    monkeypatch.setattr(Future, "_result", fetch_and_lose)
    with Client(
        processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as client:
        assert_complete(e3sym.detect_many("shapes", client=client), groups)
    assert lost


DEADLY = """
import os, e3sym.batch, e3sym._inputs
def as_shape(path, *arguments, **keywords):
    if "broken" in path:
        os._exit(1)
    if "bug" in path:
        raise RuntimeError("not the file's fault")
    return e3sym._inputs.as_shape(path, *arguments, **keywords)
e3sym.batch.as_shape = as_shape
"""


def test_dask_records_a_file_that_kills_its_workers(make_files, tmp_path, monkeypatch):
    groups = make_files(7)
    monkeypatch.setattr(e3sym.batch, "_LEAST_TASKS", 2)
    (tmp_path / "deadly.py").write_text(DEADLY)
    monkeypatch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", repr([str(tmp_path / "deadly.py")]))
    impatient = dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with impatient, cluster(tmp_path, "--nanny") as (client, _):
        records = e3sym.detect_many("shapes", client=client)
        with pytest.raises(RuntimeError, match="fault"):
            e3sym.detect_many(["bug.ply"], client=client)
    assert_complete(records, groups)
    assert "died" in records[-1]["error"]


def test_a_disc_is_a_region_of_flat_shapes(tmp_path):
    square = tmp_path / "square.csv"
    square.write_text("x,y\n1,1\n-1,1\n-1,-1\n1,-1\n9,2\n")
    assert e3sym.detect_many([square], only=(0, 0, 2))[0]["group"] == "D4"
