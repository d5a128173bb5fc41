% The activities of every room. A file of yours that defines one of them replaces it.

walking(P) :- upright(P), moving(P).
standing(P) :- upright(P), \+ walking(P).

on_floor(P) :- floor_level(P), \+ on_bed_or_sofa(P).

fall(P) :- on_floor(P), happened_within(dropped(P), 1.5).
dwell(fall, 0).

% What the shipped alerts go by. None is reported unless a query asks for it.
off_floor(P) :- seen(P), \+ on_floor(P), (upright(P) ; on_bed_or_sofa(P) ; sitting(P), higher_than(P, 0.9)).
moves_about(P) :- seen(P), moving(P).
on_bed(P) :- on_bed_or_sofa(P), close_to(P, bed), \+ upright(P).
left_bed(P) :- (upright(P) ; on_floor(P)), happened_within(held_for(on_bed(P), 2), 15).

query(present(_)).
query(standing(_)).
query(walking(_)).
query(sitting(_)).
query(bending(_)).
query(lying(_)).
query(on_floor(_)).
query(fall(_)).
