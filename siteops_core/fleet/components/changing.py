"""One site's part: check it, take an undo point, make the change, check again, and put it back if that went wrong."""

from contextlib import suppress

from siteops_core.backups.quicksaves.taking import save_and_sync, take_quicksave
from siteops_core.base.clock import now
from siteops_core.base.file_store import FileStore
from siteops_core.fleet.components import switching, undoing
from siteops_core.fleet.components.models import OpenChange, Verb
from siteops_core.fleet.components.schemas import ComponentReport, Order, StoredPackage
from siteops_core.fleet.components.switching import Standing, standing_of
from siteops_core.fleet.reporting import note_if_stale, record_outcome
from siteops_core.jobs.models import Lane
from siteops_core.jobs.operations import operation
from siteops_core.jobs.work import Failed, Work
from siteops_core.organization.activity.models import Action
from siteops_core.sdk import SiteError, StepFailed
from siteops_core.updates.health import LOADING, LOADING_ADMIN, Health, check_health, let_settle, reason_of
from siteops_core.updates.holds import holds_on, why_held
from siteops_core.updates.operations import UPDATING
from siteops_core.updates.packages import Package
from siteops_core.updates.runs import Unfit
from siteops_core.updates.undo_points import undo_point_for
from siteops_core.updates.undoing import put_back_unfinished
from siteops_core.updates.upgrader import Installed, Upgrader, survey
from siteops_core.wordpress.components import ComponentType
from siteops_core.wordpress.directory.client import directory_of
from siteops_core.wordpress.inventory.operations import sync_environment
from siteops_core.wordpress.php import Boot, ScriptFailed

BROKE_SITE = "broke_site"
"""The code of a failure for which the change itself is to blame, and not this one site."""
_DONE = {
    Verb.INSTALL: ("Installed", Action.CREATED),
    Verb.ACTIVATE: ("Activated", Action.ENABLED),
    Verb.DEACTIVATE: ("Deactivated", Action.DISABLED),
    Verb.DELETE: ("Deleted", Action.DELETED),
}


@operation("change-component", lane=Lane.COMMAND, locks=UPDATING, repeatable=True, reports=True)
def change_component(work: Work, order: Order) -> ComponentReport:
    put_back_unfinished(work)
    undoing.put_back_open_changes(work)
    return _Change(work, order).carry_out()


class _Change:
    def __init__(self, work: Work, order: Order) -> None:
        self._work, self._order, self._component = work, order, order.component
        self._began, self._name = now(), order.component.name
        self._was = standing_of(work.connection, self._component)
        self._takes_away = order.verb in (Verb.DEACTIVATE, Verb.DELETE)
        self._notes: list[str] = []
        package, was = order.package, self._was
        is_wanted = package and (was.version is None or (package.replaces and not _is_same(package, was)))
        self._package = package if is_wanted else None
        self._activates = order.activate and not was.is_active_as_asked(network=order.network)

    def carry_out(self) -> ComponentReport:
        work, order, was = self._work, self._order, self._was
        if was.is_must_use:
            raise Failed(f"The {self._name} is a must-use plugin, which WordPress always runs.", code="must_use")
        if was.version is None and order.verb is Verb.ACTIVATE:
            raise Failed(f"The {self._name} is not installed.", code="not_installed")
        takes = was.is_active if order.verb is Verb.DEACTIVATE else self._takes_away and was.version is not None
        if not (self._package or self._activates or takes):
            return self._leave_as_it_is()
        upgrader = survey(work.connection, [], Boot.CORE)
        before = check_health(work, work.connection)
        self._refuse_if_unwise(upgrader.find(self._component), before)
        change = self._begin(before)
        try:
            after = self._try(upgrader, before)
        except (Failed, ScriptFailed) as failure:
            raise self._undo(change, before, failure) from None
        undoing.close(work, change)
        return self._finish(change, before, after)

    def _leave_as_it_is(self) -> ComponentReport:
        was = self._was
        state = f"at version {was.version or 'none'} and {'active' if was.is_active else 'inactive'}"
        self._work.say(f"Nothing to do: the {self._name} is {'not installed' if was.version is None else state}.")
        sync_environment(self._work, None)
        return ComponentReport(changed=False, version=was.version or "", is_active=was.is_active)

    def _refuse_if_unwise(self, installed: Installed | None, before: Health) -> None:
        order, was, package = self._order, self._was, self._package
        if (unfit := before.why_unfit()) and not self._takes_away:
            raise Unfit(unfit)
        if order.verb is Verb.DELETE and order.type is ComponentType.THEME and was.is_active:
            children = [each.name for each in was.dependents if each.is_in_use]
            role = f"the parent of the active {' and '.join(children)}" if children else "the active theme"
            where = f" on site {was.on_sites[0][0]} of the network" if was.is_network else ""
            raise Failed(f"The {self._name} is {role}{where}. Activate another theme first.", code="in_use")
        in_use = [each.name for each in was.dependents if each.is_in_use]
        if in_use and self._takes_away and (order.verb is Verb.DELETE or not _crashes(before)):
            raise Failed(f"The active {' and '.join(in_use)} cannot work without the {self._name}.", code="in_use")
        if installed and installed.obstacle and (package or order.verb is Verb.DELETE):
            raise Failed(f"The {self._name} was left as it is. {installed.obstacle}", code="obstacle")
        if not package:
            return
        if (
            installed
            and package.is_from_directory
            and not directory_of(self._work.installation).is_source(installed.source)
        ):
            raise Failed(f"The site's {self._name} is another one, which comes from {installed.source}.")
        with self._work.reading() as ctx:
            if held := why_held(holds_on(ctx, self._component), self._work.environment.site, package.version):
                raise Failed(held, code="held")

    def _begin(self, before: Health) -> OpenChange:
        work, order, was = self._work, self._order, self._was
        backup_id = undo_point_for(work, self._component, "", shared=False, salvage=bool(before.why_unfit()))
        top = was.files[0].partition("/")[0] if was.files else order.slug
        change = OpenChange(
            environment_id=work.environment.environment_id,
            task_id=work.task.task_id,
            type=order.type,
            slug=order.slug,
            path=f"{order.type.plural}/{top}" if self._package or order.verb is Verb.DELETE else "",
            quicksave=take_quicksave(work).hash,
            backup_id=backup_id,
            standing=was.model_dump(mode="json"),
        )
        with work.writing() as ctx:
            ctx.db.add(change)
        return change

    def _try(self, upgrader: Upgrader, before: Health) -> Health:
        work, order, connection = self._work, self._order, self._work.connection
        try:
            if self._package:
                self._install(upgrader, self._package)
            if self._activates:
                self._activate()
            if self._takes_away:
                self._take_away(before)
            self._is = standing_of(connection, self._component)
        except StepFailed as failure:
            raise Failed(f"It broke off: {reason_of(failure)}") from None
        self._verify(self._is)
        self._notes += [*let_settle(work), *filter(None, [before.what_is_unchecked(self._name)])]
        after = check_health(work, connection, before)
        if before.why_unfit():
            self._notes += [f"The site is still unhealthy. {still}" for still in [after.why_unfit()] if still]
            return after
        is_switch = order.type is ComponentType.THEME and self._activates
        may_stop = {name for name in before.running if is_switch and name.startswith("theme ")}
        if broken := after.what_broke_since(before, may_stop=may_stop | ({self._name} if self._takes_away else set())):
            raise Failed(broken, code=BROKE_SITE)
        if self._activates and self._is.is_on_main_site and LOADING not in after.problems:
            running = after.running.get(self._name)
            if running is None or running.lacks:
                raise Failed(f"It needs {running.lacks}." if running else "It switched itself off again.")
        return after

    def _install(self, upgrader: Upgrader, package: StoredPackage) -> None:
        was, store = self._was, self._work.installation.part(FileStore)
        path = self._work.on_exit.enter_context(store.on_disk(package.key))
        file = was.files[0] if was.files else f"{package.slug}/{package.main_file}"
        target = Installed(type=self._order.type, slug=package.slug, file=file, version=package.version, offered=[])
        upgrader.install(self._work.connection, target, Package(path, package.version), is_new=was.version is None)

    def _activate(self) -> None:
        connection, network = self._work.connection, self._order.network
        trouble = switching.activate(connection, self._component, network=network)
        if trouble and not standing_of(connection, self._component).is_active_as_asked(network=network):
            raise Failed(f"Activating it broke off: {trouble}", code=BROKE_SITE)

    def _take_away(self, before: Health) -> None:
        order, connection = self._order, self._work.connection
        if self._was.files and self._was.is_active and (trouble := switching.deactivate(connection, self._component)):
            self._notes.append(f"It was switched off without its own deactivation hook. {trouble}")
        if order.verb is Verb.DELETE:
            boot = Boot.CORE if _crashes(before) else Boot.FULL
            switching.delete(connection, self._component, uninstall=order.uninstall, boot=boot)

    def _verify(self, found: Standing) -> None:
        order = self._order
        if self._package and found.version != self._package.version:
            raise Failed(f"WordPress reported success, but the version is {found.version or 'unreadable'}.")
        if self._activates and not found.is_active_as_asked(network=order.network):
            raise Failed("It switched itself off again.")
        if self._takes_away and (found.is_active or (order.verb is Verb.DELETE and found.version is not None)):
            raise Failed("WordPress reported success, but it is still there.")

    def _undo(self, change: OpenChange, before: Health, failure: Failed | ScriptFailed) -> Failed:
        work, said = self._work, [f"Could not {self._order.verb} the {self._name}.", str(failure)]
        try:
            undoing.put_back(work, change)
            health = check_health(work, work.connection, before)
        except SiteError as error:
            return Failed(" ".join([*said, f"Putting it back failed: {error}"]), code=failure.code)
        still = None if before.why_unfit() else health.what_broke_since(before, with_logs=False)
        said.append(f"It was put back, but the site is still broken. {still}" if still else "The site was put back.")
        if self._order.uninstall or health.database not in ("", before.database):
            said.append(f"Its database has changed. Backup {change.backup_id} is from before that.")
        with suppress(SiteError):
            save_and_sync(work)
        return Failed(" ".join(said), code=failure.code)

    def _finish(self, change: OpenChange, before: Health, after: Health) -> ComponentReport:
        work, order, found = self._work, self._order, self._is
        did, action = _DONE[order.verb if self._package or self._takes_away else Verb.ACTIVATE]
        did += " and activated" if self._package and self._activates else ""
        record_outcome(work, action, f"{did} the {self._name} {found.version or self._was.version or ''}".strip())
        dependents = [each.name for each in self._was.dependents if order.verb is Verb.DELETE or each.is_in_use]
        if dependents := dependents if self._takes_away else []:
            self._notes.append(f"It is needed by the {' and the '.join(dependents)}.")
        save_and_sync(work)
        self._notes += note_if_stale(work, self._began)
        for note in self._notes:
            work.say(note)
        return ComponentReport(
            changed=True,
            version=found.version or "",
            is_active=found.is_active,
            backup_id=change.backup_id,
            database_changed=order.uninstall or after.database not in ("", before.database),
            dependents=dependents,
            notes=self._notes,
        )


def _is_same(package: StoredPackage, installed: Standing) -> bool:
    """Two zips with no version may hold anything."""
    return bool(package.version) and package.version == installed.version


def _crashes(health: Health) -> bool:
    return LOADING in health.problems or LOADING_ADMIN in health.problems or bool(health.why_unfit())
