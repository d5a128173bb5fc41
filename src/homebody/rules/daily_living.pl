% The four tasks of the BEHAVE paper, each reported only in a room that has its zone.
%
% A full model has the place and the gesture. A partial model has one without the other. Below 0.5 it starts
% no event, but carries one through a pause. The bodies of one task exclude each other, so each number is the
% task's probability in that case: ProbLog would add up rules that hold together.

stays(P) :- present(P), \+ moving(P), \+ floor_level(P), \+ lying(P).
stands_at(P, Place) :- in_zone(P, Place), stays(P), \+ sitting(P), arms_seen(P).
% Where the arms cannot be seen, as in colour or in dark clothes, staying at the place has to be enough.
seems_busy_at(P, Place) :- in_zone(P, Place), stays(P), \+ arms_seen(P).

at_drinks(P) :- in_zone(P, counter) ; in_zone(P, kettle).
at_a_task(P) :- at_drinks(P) ; in_zone(P, telephone) ; in_zone(P, medicine_cabinet) ; in_zone(P, tablet).
beside(P, Place) :- close_to(P, Place), \+ at_a_task(P), arms_seen(P).

uses_hands(P) :- happened_within(handling(P), 1).
holds_to_head(P) :- happened_within(hand_at_head(P), 2).

% Preparing a drink
stands_at_drinks(P) :- stands_at(P, counter) ; stands_at(P, kettle).
stands_beside_drinks(P) :- (beside(P, counter) ; beside(P, kettle)), stays(P), upright(P).
handles_drink(P) :- uses_hands(P) ; holds_to_head(P), \+ close_to(P, telephone).

0.95::drink(P) ; 0.05::not_drink(P) :- stands_at_drinks(P), handles_drink(P).
0.45::drink(P) ; 0.55::not_drink(P) :- stands_at_drinks(P), \+ handles_drink(P).
0.60::drink(P) ; 0.40::not_drink(P) :- stands_beside_drinks(P), reaching(P).
0.70::drink(P) ; 0.30::not_drink(P) :- seems_busy_at(P, counter) ; seems_busy_at(P, kettle).

% Talking on the telephone, which people do seated, or pacing, too
0.97::phone(P) ; 0.03::not_phone(P) :- in_zone(P, telephone), arms_seen(P), holds_to_head(P).
0.70::phone(P) ; 0.30::not_phone(P) :- stands_at(P, telephone), \+ holds_to_head(P), uses_hands(P).
0.45::phone(P) ; 0.55::not_phone(P) :- stands_at(P, telephone), \+ holds_to_head(P), \+ uses_hands(P).
0.90::phone(P) ; 0.10::not_phone(P) :- beside(P, telephone), holds_to_head(P).
0.30::phone(P) ; 0.70::not_phone(P) :- beside(P, telephone), \+ holds_to_head(P), upright(P).
0.70::phone(P) ; 0.30::not_phone(P) :- seems_busy_at(P, telephone).

% Preparing a pill box, at the cabinet or within a minute of fetching from it
at_cabinet(P) :- in_zone(P, medicine_cabinet) ; close_to(P, medicine_cabinet), \+ at_a_task(P).
fetches_pills(P) :- at_cabinet(P), stays(P), \+ sitting(P).
fetched_pills(P) :- happened_within(held_for(fetches_pills(P), 1.5), 60).
away_with_pills(P) :- fetched_pills(P), \+ at_a_task(P), stays(P), \+ sitting(P), arms_seen(P).

0.95::pill_box(P) ; 0.05::not_pill_box(P) :- stands_at(P, medicine_cabinet), uses_hands(P).
0.45::pill_box(P) ; 0.55::not_pill_box(P) :- stands_at(P, medicine_cabinet), \+ uses_hands(P).
0.90::pill_box(P) ; 0.10::not_pill_box(P) :- away_with_pills(P), uses_hands(P).
0.25::pill_box(P) ; 0.75::not_pill_box(P) :- away_with_pills(P), \+ uses_hands(P).
0.45::pill_box(P) ; 0.55::not_pill_box(P) :- fetched_pills(P), moving(P).
0.70::pill_box(P) ; 0.30::not_pill_box(P) :- seems_busy_at(P, medicine_cabinet).

% Making a payment on a tablet. At a desk, reading keeps the hands busy too, but not out over it.
sits_at_tablet(P) :- in_zone(P, tablet), stays(P), \+ upright(P), arms_seen(P).
taps(P) :- happened_within(reaching(P), 1).

0.95::payment(P) ; 0.05::not_payment(P) :- stands_at(P, tablet), upright(P), uses_hands(P).
0.45::payment(P) ; 0.55::not_payment(P) :- stands_at(P, tablet), upright(P), \+ uses_hands(P).
0.85::payment(P) ; 0.15::not_payment(P) :- sits_at_tablet(P), taps(P).
0.15::payment(P) ; 0.85::not_payment(P) :- sits_at_tablet(P), \+ taps(P).
0.70::payment(P) ; 0.30::not_payment(P) :- seems_busy_at(P, tablet).

dwell(drink, 6).
dwell(phone, 6).
dwell(pill_box, 6).
dwell(payment, 6).

query(drink(_)) :- has_zone(counter) ; has_zone(kettle).
query(phone(_)) :- has_zone(telephone).
query(pill_box(_)) :- has_zone(medicine_cabinet).
query(payment(_)) :- has_zone(tablet).
