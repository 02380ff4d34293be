"""The GIL, signals and fork."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import e3sym
import pytest


def test_progress_reports_cancels_and_raises(scan):
    shares = []
    e3sym.detect(scan, progress=lambda stage, done: shares.append(done))
    assert shares and all(0 <= share <= 1 for share in shares)
    with pytest.raises(e3sym.CancelledError):
        e3sym.detect(scan, progress=lambda *_: True)
    hook = sys.unraisablehook
    with pytest.raises(ZeroDivisionError):
        e3sym.detect(scan, progress=lambda *_: 1 / 0)
    assert sys.unraisablehook is hook


def test_other_threads_run_during_a_call(scan):
    """With so long a switch interval, a thread gets the GIL only when another gives it up."""
    go, ran, seen = threading.Event(), [], []
    thread = threading.Thread(target=lambda: go.wait() and ran.append(True))
    shape, interval = e3sym.Shape(scan), sys.getswitchinterval()
    e3sym.detect(shape)
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        while not any(seen) and len(seen) < 10_000:
            e3sym.detect(shape, progress=lambda *_: seen.append(bool(ran)))
    finally:
        sys.setswitchinterval(interval)
        thread.join()
    assert any(seen)


ENDLESS = """
import signal, sys, threading, e3sym
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(7))
threading.Timer(0.5, print, ["running"], dict(flush=True)).start()
try:
    e3sym.train([e3sym.sample("chair")] * 4, epochs=10**5, {})
except KeyboardInterrupt:
    print(e3sym.detect(e3sym.sample("chair")).group)
"""


@pytest.mark.parametrize(
    ("option", "number", "status", "printed"),
    [
        ("", signal.SIGINT, 0, "Cs\n"),
        ("progress=lambda *_: None", signal.SIGINT, 0, "Cs\n"),
        ("", signal.SIGTERM, 7, ""),
    ],
)
def test_a_signal_stops_a_long_call(option, number, status, printed):
    line = [sys.executable, "-c", ENDLESS.format(option)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "running\n"
            child.send_signal(number)
            assert child.communicate(timeout=60) == (printed, "")
        finally:
            child.kill()
    assert child.returncode == status


def detect_on_two_threads(points):
    return e3sym.detect(points.repeat(30, axis=0), threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fork_after_the_parent_has_used_threads(scan):
    expected = detect_on_two_threads(scan).to_dict()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(detect_on_two_threads, [scan] * 2).get(timeout=120)
    assert [result.to_dict() for result in results] == [expected] * 2
