from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

ROOM = "room 5 4.5\ncamera at 0.15 0.15 height 2.4\nperson ann at 3 2.5\n"
FALL = "ann: fall backward at 2.5 2 for {}\n"
UP = "ann: get_up\nann: go to 3.5 3\nann: go to 2.5 3.5\nann: wait for 3\n"


def film(folder, actions, track):
    return write_simulation(Simulation(Script(ROOM + actions)), folder, track)
