"""One task's hold on an output folder, from the checks at its start to `_SUCCESS`.

_sentrank/gate     locked for a moment, while a task starts or finishes
_sentrank/lock     locked by the task that writes here; a shard has lock-00003
_sentrank/owner    names the latest such task, so that where there are no locks the others stop
_sentrank/next/    the run that will replace this one, once it is whole
"""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from sentrank.errors import InputError, counted
from sentrank.run.manifest import difference
from sentrank.run.options import Placing
from sentrank.run.parts_folder import FILES, MANIFEST, SUCCESS, PartsFolder

_MOVING = "moving"  # In the notes of the next run, once the earlier one is gone.
_GATE_SECONDS = 0.02


class Claim:
    """`out` is where the task writes: the folder itself, or the place of the next run."""

    def __init__(
        self, location: str, manifest: dict[str, Any], placing: Placing, names: Sequence[str] = ()
    ) -> None:
        self.home = self.out = PartsFolder(location)
        self._next = PartsFolder(self.home.notes.locate("next"), ".new")
        self.manifest, self._placing, self.names = manifest, placing, names
        self.name, self.shard = self.home.folder.name, placing.task
        self._tag = "" if self.shard is None else f"-{self.shard.number:05}"
        self._token = os.urandom(16).hex()

    @property
    def is_done(self) -> bool:
        """Whether the folder says that it holds all of this very run."""
        is_whole = self.home.is_finished and not self._next.is_finished
        return is_whole and self._goes_on(self.home) and self._place() is self.home

    @property
    def rows_done(self) -> int | None:
        """How many input rows this task had, if it has finished before."""
        with suppress(FileNotFoundError, ValueError):
            return int(self.out.notes.read(f"rows{self._tag}"))
        return None

    def check_earlier(self, has_written: bool) -> None:
        """Going on with half a run has to be asked for, as its task may still be alive."""
        placing = self._placing
        if has_written and self.rows_done is None and not (placing.resume or placing.overwrite):
            raise InputError(
                f"{self.name}: it holds a part of this same run; "
                "add --resume to go on, or --overwrite to start again"
            )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Refuse a folder that is not this run's to write to, and else make it ready."""
        if (self._placing.resume or self.shard) and self.manifest["input"] is None:
            raise InputError(
                "only a run on files can be resumed, or share a folder among shards; "
                "save the input to one first"
            )
        if not self._next.is_finished:
            self._place()  # A refusal should leave no trace.
        self.home.folder.create()
        self.home.notes.create()
        with ExitStack() as stack:
            with self._gate():
                if self._next.is_finished:
                    self._promote()
                self.out = self._place()
                is_new = not self._goes_on(self.out)
                is_busy = is_new and self._is_any_task_at_work()
                if is_busy or not stack.enter_context(self.home.notes.locked(f"lock{self._tag}")):
                    raise InputError(
                        f"{self.name}: another run is writing there; "
                        "wait for it to end, or use another folder"
                    )
                self.home.notes.write(f"owner{self._tag}", self._token)
                if is_new:
                    self._start()
                if self.shard is None:
                    self.out.sweep()
            try:
                yield
            except FileNotFoundError:  # A new owner clears unfinished files away.
                self.check()
                raise

    def check(self) -> None:
        """Stop if another task has taken over. A worker can outlive its run."""
        with suppress(FileNotFoundError):
            owner = self.home.notes.read(f"owner{self._tag}").decode(errors="replace")
            if owner == self._token and self.out.manifest() == self.manifest:
                return
        raise InputError(f"{self.name}: another run has taken this folder")

    def reopen(self) -> None:
        """Say that this task has something left to write."""
        with self._gate():
            self.check()
            self.out.folder.delete(SUCCESS)
            self.out.notes.delete(f"rows{self._tag}")

    def finish(self, rows: int) -> None:
        """Say that this task is done. The last one ends the run."""
        with self._gate():
            self.check()
            self.out.notes.write(f"rows{self._tag}", str(rows))
            if len(self.out.done_marks()) < (self.shard.total if self.shard else 1):
                return
            lost = len(self.names or self.out.receipt_stems()) - len(self.out.outputs())
            if lost > 0:
                raise OSError(
                    f"{self.name}: {counted(lost, 'output')} of other tasks went missing; "
                    "run the shards again with --resume"
                )
            self.out.sweep()
            self.out.folder.write(SUCCESS, "")
            try:
                self.check()
            except InputError:
                self.out.folder.delete(SUCCESS)
                raise
            if self.out is self._next:
                self._promote()
                self.out = self.home

    def _goes_on(self, folder: PartsFolder) -> bool:
        """Whether a folder has this very run, and what that wrote may stay."""
        starts_again = self._placing.overwrite and not (self._placing.resume or self.shard)
        is_known = self.manifest["input"] is not None
        return is_known and not starts_again and folder.manifest() == self.manifest

    def _place(self) -> PartsFolder:
        home = self.home
        if self._goes_on(home):
            return home
        outputs, saved = home.outputs(), home.manifest()
        in_the_way = home.sizes(self.names)
        if not (outputs or in_the_way or home.done_marks()):
            return home
        if saved is None and outputs:
            raise InputError(
                f"{self.name}: it has parts, but no manifest of sentrank's; use another folder"
            )
        if self._placing.overwrite:
            return self._next
        if saved is None:
            holds = f"it holds {min(in_the_way, default='another run')} already"
        else:
            cause = difference(saved, self.manifest) or "its input was no file to compare with"
            holds = (
                f"{'cannot resume' if self._placing.resume else 'it holds another run'}: {cause}"
            )
        raise InputError(f"{self.name}: {holds}; use another folder, or --overwrite to replace it")

    def _is_any_task_at_work(self) -> bool:
        for name in self.home.notes.names():
            if name.startswith("lock"):
                with self.home.notes.locked(name) as is_free:
                    if not is_free:
                        return True
        return False

    def _start(self) -> None:
        out = self.out
        out.folder.create()
        out.notes.create()
        if out.manifest() is not None:
            out.clear()
        out.notes.delete(_MOVING)
        if self.names:  # Noted before any is written, so that a later run knows them as ours.
            out.notes.write(FILES, json.dumps(list(self.names)))
        out.notes.write(MANIFEST, json.dumps(self.manifest, indent=2))

    def _promote(self) -> None:
        """Put the next run in the earlier one's place. After a kill, any task finishes this."""
        new, home = self._next, self.home
        if _MOVING not in new.notes.names():
            home.clear()
            new.notes.write(_MOVING, "")
        for name in new.outputs():
            home.make_room(name)
            _move(home.folder.filesystem, new.path(name), home.path(name))
        for name in new.own_notes():
            _move(home.folder.filesystem, f"{new.notes.path}/{name}", f"{home.notes.path}/{name}")
        home.folder.write(SUCCESS, "")
        new.folder.delete(SUCCESS)
        new.folder.filesystem.delete_dir(new.folder.path)

    @contextmanager
    def _gate(self) -> Iterator[None]:
        while True:
            with self.home.notes.locked("gate") as is_free:
                if is_free:
                    yield
                    return
            time.sleep(_GATE_SECONDS)


def _move(filesystem: Any, source: str, target: str) -> None:
    try:
        filesystem.move(source, target)
    except NotImplementedError:  # Azure's storage has no move without a hierarchical namespace.
        filesystem.copy_file(source, target)
        filesystem.delete_file(source)
