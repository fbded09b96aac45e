"""Running a method, editing its result, and keeping the list of runs."""

from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import Any

from engine.algorithms.ensemble.pool import MemberPool
from engine.analysis import edits
from engine.analysis.inheritance import inherit
from engine.analysis.pipeline import Watcher, analyse_table
from engine.analysis.run import Run, make_run
from engine.methods import get_method
from engine.prepare.dataset import Dataset
from engine.results import Candidate
from engine.running import recut
from engine.support.wording import counted
from gui.control.choosing import passing_among, without
from gui.control.history import Editing, History
from gui.scene.picture import Picture, bare_picture, member_picture, picture_of, run_picture
from gui.scene.recorder import Moment, Recorder
from gui.state import Notice
from gui.worker import Job


class RunControl(Editing):
    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.state.watch(self, self._forget_members, "table")

    def _forget_members(self) -> None:
        """Ensembles on one table share their members."""
        self.worker.setting = MemberPool().in_use

    def run(self, then: Callable[[Run], Run] = lambda run: run, notes: Sequence[str] = ()) -> None:
        """`then` finishes the run in its job, as a recipe does with its edits and names."""
        state = self.state
        table, preparation, prepared = state.working, state.preparation, state.dataset
        method, given, start = state.method, dict(state.settings), perf_counter()
        earlier, earlier_runs = state.run_picture, (state.run, *reversed(state.runs))
        if (
            table is None
            or preparation is None
            or self.worker.put_off("reshape", lambda: self.run(then, notes))
        ):
            return

        def work(job: Job) -> tuple[Run, Picture, tuple[Moment, ...]]:
            recorders: list[Recorder] = []

            def watcher_for(dataset: Dataset) -> Watcher:
                recorders.append(Recorder(dataset, earlier, lambda picture: self._offer(job, picture)))
                return recorders[0].watch

            run = analyse_table(table, preparation, method, given, prepared=prepared, watcher_for=watcher_for)
            job.report("Describing the clusters", 1)
            run = then(inherit(run, *earlier_runs))
            picture = picture_of(run.dataset, run.result, recorders[0].last_shown).styled_as(run)
            self._offer(job, picture)
            return run.worked_out(), picture, () if run.edits else tuple(recorders[0].moments)

        def finish(answer: tuple[Run, Picture, tuple[Moment, ...]]) -> None:
            run, picture, recording = answer
            labelled, seconds = counted(len(run.result.labels), "row"), perf_counter() - start
            status = f"Finished · {run.title} · {labelled} in {seconds:.2f} s"
            self._add(
                "run", run, picture, recording=recording, status=status, running=False, run_seconds=seconds
            )
            if state.dataset is None and state.preparation is preparation:
                self.worker.cancel("prepare")
                state.update(dataset=run.base.dataset, data_problem="")

        self.worker.cancel("show", "replay")
        state.update(
            running=True,
            notice=Notice(" ".join(notes), "note") if notes else None,
            replay_step=None,
            playing=False,
            colour_by="cluster",
            tab="Overview" if state.tab in ("Choose", "Columns") else state.tab,
        )
        self.worker.start(
            "run", work, finish, title="Starting", failed=self._fail, stopped=self.back_to_result
        )

    def run_candidate(self, candidate: Candidate) -> None:
        run = self.state.run
        if candidate.settings and not candidate.chosen and run is not None and not self.state.running:
            picking: dict[str, Any] = {
                "settings": {**run.given, **candidate.settings},
                "passing": passing_among(get_method(run.result.method), candidate.settings),
            }
            self.history.change("choice of a runner-up", **_forms_of(run) | picking)
            self.run()

    def cut(self, k: int) -> None:
        """Cut the tree anew. A series of cuts makes one entry in the list of runs."""
        state, run, earlier = self.state, self.state.run, self.state.run_picture
        if run is None or earlier is None or state.running or run.result.linkage is None:
            return
        given = without(get_method(run.result.method), run.given, "k") | {"k": k}
        earlier_runs = (run, *reversed(state.runs))

        def work(job: Job) -> tuple[Run, Picture]:
            result = recut(run.result, run.dataset.space, k)
            cut = inherit(make_run(run.dataset, result, given, run, "cut"), *earlier_runs)
            picture = picture_of(run.dataset, result, earlier).styled_as(cut)
            self._offer(job, picture)
            return cut.worked_out(), picture

        def finish(answer: tuple[Run, Picture]) -> None:
            cut, picture = answer
            follows_a_cut = run is state.runs[-1] and run.operation == "cut"
            self.history.change(
                "cut",
                "cut" if run is state.runs[-1] else None,
                runs=(*state.runs[: -1 if follows_a_cut else None], cut),
                run=cut,
                run_picture=picture,
                settings=state.settings if state.mismatch(run) else given,
                recording=state.recording,
                status=f"Cut into {counted(k, 'cluster')}",
            )

        self.worker.start("show", work, finish, failed=self._fail)

    def merge(self, labels: Iterable[int]) -> None:
        chosen = tuple(labels)
        self._edit("merge", lambda run: edits.merge(run, chosen))

    def split(self, label: int, k: int | None = None) -> None:
        self._edit("further clustering", lambda run: edits.split(run, label, k))

    def leave_out(self, label: int) -> None:
        self._edit("leaving out a cluster", lambda run: edits.leave_out(run, label))

    def show(self, run: Run) -> None:
        """Bring back a run, with its settings."""

        def finish(picture: Picture) -> None:
            self.history.change("return to a run", "show", run=run, run_picture=picture, **_forms_of(run))
            self.back_to_result()

        if not self.state.running:
            self.worker.start("show", lambda job: run_picture(run), finish)

    def show_member(self, member: int) -> None:
        result = self.state.run_picture
        if result is not None and result.ensemble is not None and not self.state.running:
            self.worker.start(
                "show",
                lambda job: member_picture(result, member),
                lambda picture: self.state.update(picture=picture, replay_step=None, playing=False),
            )

    def back_to_result(self) -> None:
        state = self.state
        picture = state.run_picture or (state.dataset and bare_picture(state.dataset))
        state.update(running=False, picture=picture, replay_step=None, playing=False)

    def rename(self, label: int, name: str) -> None:
        if self.state.run is not None:
            self._restyle("renaming", self.state.run.renamed(label, name))

    def name_all(self, names: Sequence[str]) -> None:
        if (run := self.state.run) is not None:
            for label, name in enumerate(names):
                run = run.renamed(label, name)
            self._restyle("naming the clusters", run)

    def recolour(self, label: int, colour: str) -> None:
        if self.state.run is not None:
            self._restyle("change of colour", self.state.run.recoloured(label, colour))

    def remove(self, run: Run) -> None:
        state = self.state
        runs = tuple(each for each in state.runs if each is not run)

        def finish(**shown: Any) -> None:
            self.history.change("removing a run", runs=runs, status=f"Removed {run.title}", **shown)

        if state.running:
            return
        self.worker.cancel("show")
        if run is not state.run:
            finish()
        elif not runs:
            finish(run=None, run_picture=None)
        else:
            self.worker.start(
                "show",
                lambda job: run_picture(runs[-1]),
                lambda picture: finish(run=runs[-1], run_picture=picture, **_forms_of(runs[-1])),
            )

    def _edit(self, text: str, edited: Callable[[Run], Run]) -> None:
        if (run := self.state.run) is None or self.state.running:
            return

        def work(job: Job) -> tuple[Run, Picture]:
            child = edited(run).worked_out()
            return child, run_picture(child)

        def finish(answer: tuple[Run, Picture]) -> None:
            self._add(text, *answer, status=answer[0].edits[-1].sentence, notice=None)

        self.worker.start("show", work, finish, title="Editing the result")

    def _add(self, text: str, run: Run, picture: Picture, **along: Any) -> None:
        self.history.change(text, runs=(*self.state.runs, run), run=run, run_picture=picture, **along)

    def _restyle(self, text: str, styled: Run) -> None:
        state, run = self.state, self.state.run
        assert run is not None and state.run_picture is not None
        names = [styled.cluster_name(each) for each in range(-1, len(styled.names))]
        if taken := next((name for name in styled.names if name and names.count(name) > 1), ""):
            state.update(notice=Notice(f"“{taken}” is taken. Give each cluster a name of its own.", "note"))
        elif (styled.names, styled.colours) != (run.names, run.colours):
            self.worker.cancel("show")
            runs = tuple(styled if each is run else each for each in state.runs)
            self.history.change(text, run=styled, runs=runs, run_picture=state.run_picture.styled_as(styled))

    def _offer(self, job: Job, picture: Picture) -> None:
        job.latest = lambda: self.state.update(picture=picture)

    def _fail(self, notice: Notice) -> None:
        self.back_to_result()
        self.state.update(notice=notice, status="")


def _forms_of(run: Run) -> dict[str, Any]:
    """The Document's fields as they were when `run` was made."""
    dataset, pickers = run.base.dataset, {key for each in run.result.candidates for key in each.settings}
    return {
        "preparation": dataset.preparation,
        "working": dataset.working,
        "method": run.result.method,
        "settings": run.given,
        "passing": passing_among(get_method(run.result.method), pickers),
    }
