import threading

from grepglass.tui.jobs import Job, jobs_of

from support.app import app_test, running


@app_test
async def test_a_late_result_of_replaced_work_is_dropped_and_a_bug_is_kept_to_report(shop):
    started, release, results = threading.Event(), threading.Event(), []

    def slow(cancel):
        started.set()
        release.wait()
        job.report(cancel, results.append, "progress")
        return "stale"

    async with running(shop) as user:
        job, jobs = Job(user.pane), jobs_of(user.app)
        job.run(slow, results.append)
        started.wait()
        job.run(lambda _: "fresh", results.append)
        release.set()
        for thread in list(jobs.running.values()):
            thread.join()
        await user.settle()
        assert results == ["fresh"]

        job.run(lambda _: 1 / 0)
        for thread in list(jobs.running.values()):
            thread.join()
        assert "ZeroDivisionError" in jobs.tracebacks.pop()
        await user.settle()
        assert "a bug in grepglass" in user.notifications()
