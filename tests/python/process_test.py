"""packsim is a guest in its process: threads, forks, Ctrl-C and the interpreter's end."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import packsim
import pytest

ENDLESS = {"workload": "vgg16", "params": {"batch": 4096}, "mode": "timing_only", "exact": True}


def job(number):
    settings = {"engines": 1 + number % 3, "engine.lanes": 1 + number % 4}
    match number % 5:
        case 0:
            return packsim.compare("article", ["tiny", "pack2304"], set=settings).to_dict()
        case 1:
            return packsim.sweep(workloads=["article"], vary={"engines": [1, 2 + number]}).rows
        case 2:
            with pytest.raises(packsim.InputError) as caught:
                packsim.run("article", set={"engines": -number})
            return str(caught.value)
    result = packsim.run("article", "tiny", set=settings, params={"batch": 1 + number % 2})
    return result.to_dict(), result.outputs["conv"].tolist(), result._repr_html_()


def test_eight_threads_give_the_results_of_one():
    alone = [job(number) for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(job, range(40))) == alone


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_results_and_errors_come_back_from_other_processes(method):
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        result = pool.submit(packsim.run, "article").result()
        assert result.to_dict() == packsim.run("article").to_dict()
        assert result.outputs["conv"].shape == (1, 16, 16, 16)
        assert isinstance(pool.submit(packsim.run, "artikle").exception(), packsim.InputError)


@pytest.mark.parametrize(
    "endless",
    [
        lambda progress: packsim.run(**ENDLESS, progress=progress),
        lambda progress: packsim.compare(
            **ENDLESS, configs=["tiny", "pack2304"], progress=progress
        ),
        lambda progress: packsim.sweep(
            workloads=["vgg16"],
            config="tiny",
            vary={"params.batch": list(range(1, 500))},
            progress=progress,
        ),
    ],
    ids=["run", "compare", "sweep"],
)
def test_ctrl_c_ends_a_call_and_its_processes_and_the_next_is_as_ever(endless):
    before = packsim.run("article").to_dict()
    children = f"/proc/self/task/{threading.get_native_id()}/children"
    with open(children) as file:
        children_before = file.read()
    ticks, at_work = [], threading.Event()

    def progress(what, _share):
        ticks.append(what)
        if len(ticks) == 5:
            at_work.set()

    # From another thread, which can only run if the simulator lets go of the interpreter's lock.
    threading.Thread(
        target=lambda: at_work.wait(60) and os.kill(os.getpid(), signal.SIGINT)
    ).start()
    with pytest.raises(KeyboardInterrupt):
        endless(progress)
    with open(children) as file:
        assert file.read() == children_before
    assert packsim.run("article").to_dict() == before


def test_what_a_progress_function_raises_reaches_the_caller_from_any_point():
    before = packsim.run("resnet18").to_dict()
    for calls in range(1, 5):
        left = iter(range(calls))
        with pytest.raises(StopIteration):
            packsim.run("resnet50", params={"batch": 16}, progress=lambda *_, left=left: next(left))
    assert packsim.run("resnet18").to_dict() == before


def test_a_call_from_within_a_call_is_refused():
    with pytest.raises(RuntimeError, match="from within"):
        packsim.run("article", progress=lambda _what, _share: packsim.run("article"))


def test_the_interpreter_ends_well_while_a_daemon_thread_simulates(script):
    assert "ending" in script(f"""
        import threading, packsim
        at_work = threading.Event()
        progress = lambda what, share: share and at_work.set()
        work = lambda: packsim.run(**{ENDLESS}, progress=progress)
        threading.Thread(target=work, daemon=True).start()
        at_work.wait()
        print("ending")
    """)


def test_a_run_leaves_the_process_as_it_was(script):
    printed = script("""
        import os, signal, subprocess
        def state():
            signals = [s for s in open("/proc/self/status") if s.startswith(("SigBlk", "SigIgn"))]
            environment = subprocess.check_output(["env"])
            return signals, environment, os.getcwd(), os.listdir("/proc/self/fd"), os.listdir()
        before = state()
        import packsim
        packsim.run("article")
        packsim.sweep(workloads=["article"], vary={"engines": [1, 2]})
        print(state() == before)
    """)
    assert printed == "True\n"


def test_running_out_of_memory_is_an_exception(script):
    printed = script("""
        import resource, packsim
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, -1))
        try:
            packsim.run("vgg16", params={"batch": 4})
        except (MemoryError, packsim.InputError, packsim.HostError) as error:
            print(error)
        print(packsim.run("article").check)
    """)
    assert "memory" in printed and printed.endswith("passed\n")
