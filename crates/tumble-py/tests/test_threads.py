"""A step that would take days must leave the interpreter usable."""

import multiprocessing
import signal
import threading
import time

import pytest

import tumble


def test_another_thread_runs_during_a_step_and_ctrl_c_ends_it(sim):
    sim.step()
    refusals = []

    def interrupt():
        # Only a step that holds the simulation and not the GIL can refuse this thread.
        while not refusals:
            time.sleep(0.2)
            try:
                sim.steps  # noqa: B018
            except RuntimeError as error:
                refusals.append(str(error))
        signal.raise_signal(signal.SIGINT)

    # A shell starts background jobs with the signal ignored.
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sim.step(steps=10**12)
    signal.signal(signal.SIGINT, former)
    assert "another call" in refusals[0]
    assert sim.read().steps.tolist() == [sim.steps] * 4


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system has no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_gets_an_error_and_does_not_hang(sim):
    def child():
        with pytest.raises(tumble.DeviceError, match="spawn"):
            sim.read()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
