"""Running a method, and keeping the list of runs."""

from functools import partial
from time import perf_counter
from weakref import WeakSet

from engine.analysis.pipeline import Watcher, analyse_table
from engine.analysis.run import Run, make_run
from engine.measures.agreement import overlap
from engine.methods import get_method
from engine.prepare.dataset import Dataset
from engine.results import Candidate
from engine.running import recut
from engine.support.wording import counted
from gui.control.base import Control
from gui.control.choosing import ChoiceControl, without
from gui.scene.colours import default_colour
from gui.scene.picture import Picture, bare_picture, member_picture, picture_of, run_picture
from gui.scene.recorder import Moment, Recorder
from gui.state import Notice, State
from gui.worker import Job, Worker


class RunControl(Control):
    def __init__(self, state: State, worker: Worker, choice: ChoiceControl) -> None:
        super().__init__(state, worker)
        self._choice = choice
        self._cuts: WeakSet[Run] = WeakSet()

    def run(self) -> None:
        state = self.state
        table, preparation, prepared = state.table, state.preparation, state.dataset
        method, given, start = state.method, dict(state.settings), perf_counter()
        earlier = state.run_picture
        if table is None or preparation is None:
            return

        def work(job: Job) -> tuple[Run, Picture, tuple[Moment, ...]]:
            recorders: list[Recorder] = []

            def watcher_for(dataset: Dataset) -> Watcher:
                recorders.append(Recorder(dataset, earlier, lambda picture: self._offer(job, picture)))
                return recorders[0].watch

            run = analyse_table(table, preparation, method, given, prepared=prepared, watcher_for=watcher_for)
            job.report("Describing the clusters", 1)
            picture = picture_of(run.dataset, run.result, recorders[0].last_shown)
            self._offer(job, picture)
            return _coloured(run.worked_out(), picture), picture, tuple(recorders[0].moments)

        def finish(answer: tuple[Run, Picture, tuple[Moment, ...]]) -> None:
            run, picture, recording = answer
            labelled = counted(len(run.result.labels), "row")
            status = f"Finished · {run.title} · {labelled} in {perf_counter() - start:.2f} s"
            self._settle(
                run, picture, runs=(*state.runs, run), recording=recording, status=status, unsaved=True
            )
            if state.dataset is None and state.preparation is preparation:
                self.worker.cancel("prepare")
                state.update(dataset=run.dataset, data_problem="")

        self.worker.cancel("show", "replay")
        state.update(running=True, notice=None, replay_step=None, playing=False, colour_by="cluster")
        if state.tab == "Choose":
            state.update(tab="Overview")
        self.worker.start(
            "run", work, finish, title="Starting", failed=self._fail, stopped=self.back_to_result
        )

    def run_candidate(self, candidate: Candidate) -> None:
        run = self.state.run
        if candidate.settings and not candidate.chosen and run is not None and not self.state.running:
            self._restore_forms(run)
            self._choice.set_for_now(candidate.settings)
            self.run()

    def cut(self, k: int) -> None:
        """Cut the tree anew. A series of cuts makes one entry in the list of runs."""
        state, run, earlier = self.state, self.state.run, self.state.run_picture
        if run is None or earlier is None or state.running or run.result.linkage is None:
            return
        given = without(get_method(run.result.method), run.given, "k") | {"k": k}

        def work(job: Job) -> tuple[Run, Picture]:
            result = recut(run.result, run.dataset.matrix, k)
            picture = picture_of(run.dataset, result, earlier)
            self._offer(job, picture)
            cut = _named_after(
                _coloured(make_run(run.dataset, result, given, run, "cut").worked_out(), picture), run
            )
            return cut, picture.styled_as(cut)

        def finish(answer: tuple[Run, Picture]) -> None:
            cut, picture = answer
            kept = state.runs[:-1] if run is state.runs[-1] and run in self._cuts else state.runs
            settings = state.settings if state.mismatch(run) else given
            self._cuts.add(cut)
            status = f"Cut into {counted(k, 'cluster')}"
            self._settle(cut, picture, runs=(*kept, cut), settings=settings, status=status, unsaved=True)

        self.worker.start("show", work, finish, failed=self._fail)

    def show(self, run: Run, with_its_settings: bool = True) -> None:
        def finish(picture: Picture) -> None:
            if with_its_settings:
                self._restore_forms(run)
            self._settle(run, picture, recording=self.state.recording if run is self.state.run else ())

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
        if (run := self.state.run) is None:
            return
        renamed = run.renamed(label, name)
        names = [renamed.cluster_name(each) for each in range(-1, len(run.names))]
        if names.count(name := renamed.cluster_name(label)) > 1:
            self.state.update(
                notice=Notice(f"“{name}” is taken. Give each cluster a name of its own.", "note")
            )
        else:
            self._restyle(renamed)

    def recolour(self, label: int, colour: str) -> None:
        if self.state.run is not None:
            self._restyle(self.state.run.recoloured(label, colour))

    def remove(self, run: Run) -> None:
        state = self.state
        if state.running:
            return
        self.worker.cancel("show", "replay")
        runs = tuple(each for each in state.runs if each is not run)
        undo = Notice(
            f"Removed {run.title}.", "info", "Undo", partial(self._put_back, run, state.runs.index(run))
        )
        state.update(runs=runs, unsaved=bool(runs or state.project_path), notice=undo)
        if run is state.run:
            state.update(run=None, run_picture=None, recording=())
            self.back_to_result()
            if runs:
                self.show(runs[-1])

    def _put_back(self, run: Run, place: int) -> None:
        runs = self.state.runs
        self.state.update(runs=(*runs[:place], run, *runs[place:]), unsaved=True, notice=None)
        self.show(run)

    def _restyle(self, styled: Run) -> None:
        state, run = self.state, self.state.run
        assert run is not None and state.run_picture is not None
        if (styled.names, styled.colours) != (run.names, run.colours):
            self.worker.cancel("show")
            runs = tuple(styled if each is run else each for each in state.runs)
            picture = state.run_picture.styled_as(styled)
            shown = picture if state.picture is state.run_picture else state.picture
            state.update(run=styled, runs=runs, run_picture=picture, picture=shown, unsaved=True)

    def _restore_forms(self, run: Run) -> None:
        self.worker.cancel("prepare")
        dataset = run.dataset
        self.state.update(
            preparation=dataset.preparation,
            dataset=dataset,
            data_problem="",
            method=run.result.method,
            settings=run.given,
        )
        pickers = {key for candidate in run.result.candidates for key in candidate.settings}
        self._choice.set_for_now({key: value for key, value in run.given.items() if key in pickers})

    def _settle(self, run: Run, picture: Picture, **more: object) -> None:
        self.worker.cancel("replay")
        self.state.update(
            run=run,
            run_picture=picture,
            picture=picture,
            running=False,
            replay_step=None,
            playing=False,
            **more,
        )

    def _offer(self, job: Job, picture: Picture) -> None:
        job.latest = lambda: self.state.update(picture=picture)

    def _fail(self, notice: Notice) -> None:
        self.back_to_result()
        self.state.update(notice=notice, status="")


def _named_after(cut: Run, run: Run) -> Run:
    """Clusters that a new cut leaves as they were keep their names."""
    if not any(run.names):
        return cut
    cells, names = overlap(cut.result.labels, run.result.labels), list(cut.names)
    for new, old, count in zip(cells.first, cells.second, cells.counts, strict=True):
        if cells.first_sizes[new] == count == cells.second_sizes[old]:
            names[cells.first_labels[new]] = run.names[cells.second_labels[old]]
    return cut.styled(names, cut.colours)


def _coloured(run: Run, picture: Picture) -> Run:
    """Keep the colours that the user has been watching."""
    pairs = enumerate(picture.colours[: len(run.colours)])
    return run.styled(run.names, ["" if colour == default_colour(at) else colour for at, colour in pairs])
