% How the ontology's facts reach the rules. The circuit has a fixed number of seats, '$seat'(S), which
% people take as they come. `sensed(Name)` stands for the probability that perception gives under that name.
% The facts whose first argument is their only person are added as  sensed(F)::F :- present(P).

sensed(present(P))::present(P) :- '$seat'(P).
person(P) :- present(P).
'$other'(S) :- '$seat'(S), S \= '$seat0'.

% The room adds its zones to these two: '$names' leads from a name or a class to each zone that it means.
zone(_) :- fail.
'$names'(_, _) :- fail.
has_zone(Place) :- '$names'(Place, _).
is_a(Zone, Place) :- '$zone'(Zone, Z), '$names'(Place, Z).
'$zone'(Place, Place) :- var(Place), zone(Place).
'$zone'(Place, Z) :- nonvar(Place), '$names'(Place, Z).

in_zone(P, Place) :- '$zone'(Place, Z), '$inside'(P, Z).
sensed(in_zone(P, Z))::'$inside'(P, Z) :- present(P).

close_to(P, Place) :- '$zone'(Place, Z), '$near_zone'(P, Z, 0.75).
close_to(P, Q) :- '$near'(P, Q, 1.2).
close_to(P, Place, Metres) :- '$zone'(Place, Z), '$near_zone'(P, Z, Metres).
close_to(P, Q, Metres) :- '$near'(P, Q, Metres).
sensed(near_zone(P, Z, Metres))::'$near_zone'(P, Z, Metres) :- present(P).

% Closeness is one fact for both orders of a pair.
'$near'(P, Q, Metres) :- '$seat'(P), '$seat'(Q), ('$pair'(P, Q, Metres) ; '$pair'(Q, P, Metres)).
sensed(near_person(P, Q, Metres))::'$pair'(P, Q, Metres) :- P @< Q, present(P), present(Q).

facing(P, Place) :- '$zone'(Place, Z), '$faces_zone'(P, Z).
facing(P, Q) :- '$seat'(P), '$seat'(Q), '$faces_person'(P, Q).
sensed(facing_zone(P, Z))::'$faces_zone'(P, Z) :- present(P).
sensed(facing_person(P, Q))::'$faces_person'(P, Q) :- P \== Q, present(P), present(Q).

reaching_towards(P, Place) :- '$zone'(Place, Z), reaching(P), '$points_at'(P, Z).
sensed(pointing_at(P, Z))::'$points_at'(P, Z) :- present(P).

% The room's detectors and the taught actions add their names to these two.
'$object'(_) :- fail.
'$action'(_) :- fail.
doing(P, Action) :- '$action'(Action), '$doing'(P, Action).
sensed(doing(P, Action))::'$doing'(P, Action) :- present(P).
spotted(Object) :- '$object'(Object), '$spotted'(Object).
sensed(spotted(Object))::'$spotted'(Object).
spotted_in(Object, Place) :- '$object'(Object), '$zone'(Place, Z), '$spotted_in'(Object, Z).
sensed(spotted_in(Object, Z))::'$spotted_in'(Object, Z).
beside(P, Object) :- '$object'(Object), '$beside'(P, Object).
sensed(beside(P, Object))::'$beside'(P, Object) :- present(P).

sensed(clock_between(From, To))::clock_between(From, To).
