"""Carries out a script: sets the scene, then lets everybody act in the order of their clocks."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from homebody.core.errors import suggest
from homebody.simulation import pets, setting
from homebody.simulation.actions import clinical, daily, falls, floor, moving, pottering, seats, surroundings
from homebody.simulation.actions.surroundings import Stagehand
from homebody.simulation.actor import Actor
from homebody.simulation.grammar import LONGEST_S, Numbers, bind, read_number
from homebody.simulation.pets import Pet
from homebody.simulation.script import Script, ScriptError, Statement
from homebody.simulation.world import World

Verbs = dict[str, Callable[..., Iterator[None] | None]]

LAST_LOOK_S = 2.0  # recorded after the last action, unless the script gives a length


def _named(*verbs: Callable[..., Iterator[None] | None]) -> Verbs:
    return {verb.__name__: verb for verb in verbs}


PERSON_VERBS = {
    **_named(moving.enter, moving.leave, moving.go, moving.turn, moving.stand, moving.wait, moving.fidget),
    **_named(seats.sit, seats.move, floor.lie, floor.sit_on_floor),
    **_named(floor.bend, floor.crouch, floor.kneel, floor.tie_shoes, falls.fall, falls.slide, falls.roll_off),
    **_named(daily.drink, daily.phone, daily.pills, daily.pay, daily.eat, daily.read, daily.reach),
    **_named(daily.drop_coat, clinical.tug, clinical.chair_stands, pottering.potter, pottering.attend),
    "walk": moving.go,
    "get_up": moving.stand,
    "gait": clinical.gait_course,
}
PET_VERBS = _named(pets.go, pets.lie, pets.wait, pets.potter)
ROOM_VERBS = {
    **_named(surroundings.light, surroundings.move, surroundings.drop_coat, surroundings.television),
    "open": surroundings.open_door,
    "shut": surroundings.shut_door,
}
CAMERA_VERBS = _named(surroundings.cover, surroundings.freeze, surroundings.flash, surroundings.infrared)


@dataclass
class _Role:
    """One subject, with the lines that it has yet to finish."""

    subject: Actor | Pet | Stagehand
    verbs: Verbs
    lines: deque[Statement] = field(default_factory=deque)
    under_way: Iterator[None] | None = None


def stage(script: Script) -> World:
    """The world after the whole script has been acted, with its `duration_s` settled."""
    statements = script.statements()
    if not statements:
        raise script.error("the script is empty")
    world = World()
    _set_scene(script, world, [statement for statement in statements if statement.who is None])
    roles = _cast(script, world, [statement for statement in statements if statement.who is not None])
    end_s = _Performance(script, world, roles).run()
    world.duration_s = world.duration_s or end_s + LAST_LOOK_S
    for actor in world.actors:
        moving.wait(actor, until_s=world.duration_s, still=not actor.pose.sway)
    return world


@contextmanager
def _blaming(script: Script, statement: Statement) -> Iterator[None]:
    try:
        yield
    except ScriptError as error:
        raise script.error(str(error), statement.line) from error


def _set_scene(script: Script, world: World, statements: list[Statement]) -> None:
    known = [verb for verbs in setting.SETTINGS for verb in verbs]
    seen = set()
    for statement in statements:
        if statement.verb not in known:
            cause = f"'{statement.verb}' is not part of a scene, and no 'name:' comes before it"
            raise script.error(cause + suggest(statement.verb, known), statement.line)
        if statement.verb in seen and statement.verb in setting.ONLY_ONCE:
            raise script.error(f"'{statement.verb}' is given twice", statement.line)
        seen.add(statement.verb)
    for verbs in setting.SETTINGS:
        for statement in statements:
            if verb := verbs.get(statement.verb):
                with _blaming(script, statement):
                    verb(world, **bind(verb, statement.words, world.names))


def _cast(script: Script, world: World, statements: list[Statement]) -> list[_Role]:
    """Hands out the lines, checking each before any is acted."""
    roles = {"room": _Role(Stagehand(world), ROOM_VERBS), "camera": _Role(Stagehand(world), CAMERA_VERBS)}
    for name, thing in world.names.items():
        if isinstance(thing, Actor | Pet):
            roles[name] = _Role(thing, PERSON_VERBS if isinstance(thing, Actor) else PET_VERBS)
    for statement in statements:
        with _blaming(script, statement):
            who, verb = str(statement.who), statement.verb
            if who not in roles:
                raise ScriptError(f"nobody is called '{who}'{suggest(who, roles)}")
            if verb not in roles[who].verbs:
                raise ScriptError(f"{who} cannot '{verb}'{suggest(verb, roles[who].verbs)}")
            bind(roles[who].verbs[verb], statement.words, world.names)
            _earliest_s(statement)
            roles[who].lines.append(statement)
    return list(roles.values())


def _earliest_s(statement: Statement) -> float:
    return read_number("at", statement.at, Numbers(0, LONGEST_S)) if statement.at else 0.0


@dataclass
class _Performance:
    script: Script
    world: World
    roles: list[_Role]
    ends_s: dict[int, float] = field(default_factory=dict)  # of the finished statements, by line

    def run(self) -> float:
        """Returns when the last action ends."""
        while waiting := [role for role in self.roles if role.lines]:
            first_line = min(role.lines[0].line for role in waiting)
            ready = [role for role in waiting if not role.lines[0].then or role.lines[0].line == first_line]
            role = min(ready, key=lambda each: (self._start_s(each), each.lines[0].line))
            with _blaming(self.script, role.lines[0]):
                self._advance(role)
        return max(self.ends_s.values(), default=0.0)

    def _start_s(self, role: _Role) -> float:
        statement = role.lines[0]
        above_s = (
            (end_s for line, end_s in self.ends_s.items() if line < statement.line) if statement.then else ()
        )
        return max(role.subject.clock_s, _earliest_s(statement), *above_s)

    def _advance(self, role: _Role) -> None:
        statement, subject = role.lines[0], role.subject
        if role.under_way is None:
            if isinstance(subject, Actor):
                moving.wait(subject, until_s=self._start_s(role), still=not subject.pose.sway)
            subject.hold(self._start_s(role) - subject.clock_s)
            verb = role.verbs[statement.verb]
            role.under_way = verb(subject, **bind(verb, statement.words, self.world.names)) or iter(())
        if next(role.under_way, StopIteration) is StopIteration:
            role.under_way = None
            self.ends_s[role.lines.popleft().line] = subject.clock_s
        if subject.clock_s > LONGEST_S:
            raise ScriptError(f"a script may last {LONGEST_S // 3600} hours at most")
