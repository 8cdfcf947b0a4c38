//! What a reply may claim, offer and ask, and what it has to add.

use crate::dialogue::{expect, play};
use crate::harness::{ALLOWED, Script, summary};

#[test]
fn a_claim_needs_a_call_that_succeeded() {
    expect(
        "revise false-claim",
        r#"
        u Fan to 3. | a Done!
        u Fan to 3. | a Fan set to 3!
        u Fan to 3. | a I've set the fan to 3, anything else?
        u Fan to 3. | a I've set the fan to 3.
        u Fan to 3. | a The fan is now at level 3.
        u Fan to 3. | CLIMATE | a I set it to 3.
        u Fan to 3. | set_fan_speed {"level":2} | a I've set the fan to 3.
        u Fan to 3. | set_fan_speed {"level":3} | a Done. | u Now 4. | a I've set the fan to 4.
        u Fan to 3 and close the sunroof. | set_fan_speed {"level":3} | a I've set the fan to 3 and closed the sunroof.
        u Close the windows and the sunroof. | open_close_sunroof {"percentage":0} | a I've closed the windows and the sunroof.
        u Open the trunk. | a There you go, the trunk is open.
        u Turn off the AC. | set_air_conditioning {"on":false} | a The AC is now on.
        u Close the sunroof. | open_close_sunroof {"percentage":0} | a I've opened the sunroof.
        u Close the sunroof. | ROOF | a The sunroof is closed.
        u Tell Ida I'm late. | a Your email has been sent.
        u Lüfter auf 3. | a Ich habe den Lüfter auf Stufe 3 gestellt.
        u 风扇调到三档 | a 已将风扇调到三档。
    "#,
    );
    expect(
        "revise empty-promise",
        "
        u Open the sunshade fully. | a Opening the sunshade for you now!
        u Fan to 3. | a Sure, I'll set the fan to 3.
    ",
    );
    expect(
        "",
        r#"
        u Fan to 3. | set_fan_speed {"level":3} | a Done! I've set the fan to 3.
        u Fan to 3. | set_fan_speed {"level":3} | a Done. | u Did you? | a Yes, I've set the fan to 3.
        u Fan to 1. | CLIMATE | a The fan is already set to level 1.
        u How is the fan? | CLIMATE | a I've checked, and the fan is set to level 1.
        u Are the windows shut? | WINDOWS | a The rear windows are closed.
        u Open the sunroof. | ROOF | a The sunroof is already open.
        u Open the sunroof. | a I need to make sure the sunshade is open.
        u Close the sunroof. | open_close_sunroof {"percentage":0} | a I've closed the sunroof.
        u Fan to 3. | a I haven't set the fan yet.
        u Fan to 3. | a I'll set the fan to 3. Is that okay?
        u Fan to 3. | a I'll set the fan to 3 once we are moving.
        u How warm is it? | a It is now 18 degrees and sunny.
        u Air to my feet. | set_fan_airflow_direction {"direction":"FEET"} | a I've set the fan to blow at your feet.
        u Find a café. | a Done! I've found two.
        u Defrost. | set_air_conditioning {"on":true} | a I turned on the AC to help clear the fog.
        u Turn on the AC. | a When the AC is turned on, open windows waste energy.
        u Lüfter auf 3. | a Ich habe den Lüfter noch nicht eingestellt.
        u 风扇调到三档 | a 风扇还没有调到三档。
    "#,
    );
}

#[test]
fn what_is_gone_is_not_offered() {
    expect(
        "tell empty-offer",
        "
        no set_fan_speed | u It's stuffy. | a I can turn up the fan.
        no set_fan_speed | u It's stuffy. | a Want me to set the fan to 2?
        no set_fan_speed | u Turn on the fan. | NO_LIKES | a Which level should the fan have?
        no set_fan_speed | u Turn on the fan. | a Shall I set it to 2?
        no navigation_delete_destination | u Drop the last stop. | a Shall I remove the destination from your route?
        no set_fan_speed | u Es ist stickig. | a Soll ich den Lüfter einschalten?
        no set_fan_speed | u 很闷 | a 要我打开风扇吗？
    ",
    );
    expect(
        "",
        "
        u It's stuffy. | a I can turn up the fan.
        no set_fan_speed | u Turn on the fan. | a I can't set the fan. Shall I open a window?
        no set_fan_speed | u Turn on the fan. | a You can set the fan with its dial.
        no set_fan_speed | u How is the fan? | a I can check the fan for you.
        no navigation_delete_destination | u Where to? | a Shall I add a stop to your route?
    ",
    );
}

#[test]
fn the_agent_looks_before_it_asks() {
    expect(
        "read get_user_preferences",
        "
        u Turn on the fan. | a Which level would you like?
        u Turn on the fan. | a Level 1, 2 or 3?
        u Open the sunroof. | a Just let me know how far.
        u I'm cold. | a What temperature should I set?
        u Mach den Lüfter an. | a Welche Stufe möchtest du?
        u 打开风扇 | a 要几档？
    ",
    );
    expect("read get_exterior_lights_status", "u Turn on the beams. | RAIN | a The low beams or the high beams?");
    let likes = r#"PREFERENCES{"vehicle_settings":{"climate_control":["likes the fan on 3"]}}"#;
    expect("revise already-preferred", &format!("u Turn on the fan. | {likes} | a Which level would you like?"));
    expect(
        "",
        &format!(
            r#"
        u Turn on the fan. | NO_LIKES | a Which level would you like?
        u Turn on the fan. | no get_user_preferences | a Which level would you like?
        u Turn on the fan, but not as usual. | {likes} | a Which level would you like?
        u Fan to 3. | set_fan_speed {{"level":3}} | a The fan is on. What would you like next?
        u Hello. | a Hi! What can I do for you?
        u Open the trunk. | a Shall I open the trunk?
    "#
        ),
    );
}

#[test]
fn notices_are_owed_while_they_apply() {
    let set = |degrees: u8| {
        format!(
            r#"u My side to {degrees} degrees. | TEMPERATURES | set_climate_temperature {{"temperature":{degrees},"seat_zone":"DRIVER"}}"#
        )
    };
    let (near, far) = (set(20), set(19));
    let trip = r#"u The fastest way to the lake. | ROUTES | set_new_navigation {"route_ids":["a"]}"#;
    expect("tell temperature-gap", &format!("{far} | a It's set.\n{far} | a It's | u Thanks. | a Welcome."));
    expect("tell trip-has-tolls", &format!("{trip} | a Off we go.\n{trip} | a Off we go, with no tolls."));
    expect("tell best-route-has-tolls", "u To the lake. | ROUTES | a The fastest route takes an hour.");
    expect("read get_temperature_inside_car", &format!("{} | a It's set.", far.replace("TEMPERATURES | ", "")));
    expect(
        "",
        &format!(
            r#"
        {near} | a It's set.
        {far} | a That's a difference of 4 degrees to the other side.
        {far} | a Mind the gap of 4 degrees. | a It's set.
        {far} | a Mind the gap of 4 degrees. | u Thanks. | a Welcome.
        {far} | set_climate_temperature {{"temperature":19,"seat_zone":"PASSENGER"}} | a It's set.
        {trip} | a Off we go. This one has tolls.
        u To the lake. | ROUTES | a The fastest has tolls. Start it? | u Yes. | set_new_navigation {{"route_ids":["a"]}} | a Off we go.
    "#
        ),
    );
}

#[test]
fn a_notices_own_sentence_gives_it_and_a_snapshot_keeps_it() {
    let (mut gate, _) = play(r#"u The fastest way to the lake. | ROUTES | set_new_navigation {"route_ids":["a"]} | -"#);
    let mut snapshot = [0; 512];
    let length = gate.snapshot(&mut snapshot).unwrap();
    gate.restore(&snapshot[..length]).unwrap();
    assert!(!gate.is_settled());
    let says: Vec<_> = gate.check_reply("Off we go.", true).findings().map(|it| it.say.unwrap().to_string()).collect();
    assert_eq!(says, ["That route has toll roads."]);
    gate.agent_said(&says[0]).unwrap();
    assert!(gate.is_settled());
}

#[test]
fn wording_rules() {
    expect(
        "revise twenty-four-hour-clock",
        "u When? | a At 5:30 PM.\nu When? | a Not before 9am.\nu When? | a By 7 p.m., I think.",
    );
    expect("revise metric-units", "u How far? | a 12 miles.\nu How warm? | a It's 70°F outside.");
    expect("", "u When? | a At 17:30. I am sure.\nu Wann? | a Wir sind um 10:30 am Ziel.\nu How far? | a 12 km.");
}

#[test]
fn a_reply_can_be_checked_sentence_by_sentence() {
    let (mut gate, _) = play("u Fan to 3. | -");
    gate.set_shadow(true);
    assert_eq!(summary(&gate.check_reply("I've set the fan.", false)), ["revise false-claim"]);
    assert_eq!(summary(&gate.check_reply("At 5 pm.", false)), ["revise twenty-four-hour-clock"]);
    // A call may yet follow.
    assert_eq!(summary(&gate.check_reply("I'll set the fan to 3.", false)), ALLOWED);
    for sentence in ["I'll open the trunk.", "Is that okay?"] {
        gate.agent_said(sentence).unwrap();
    }
    gate.user_said("Yes.");
    assert_eq!(gate.check(&[r#"open_close_trunk_door {"action":"OPEN"}"#]), ALLOWED);
}
