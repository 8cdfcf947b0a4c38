// api CAR_PACK OTHER_PACK tries the C API with good arguments and with bad ones.

#include <pthread.h>

#include "support.h"

#define TEXT(string) (string), strlen(string)
#define FAILS(error, call) EXPECT((call) == GROUNDGATE_ERROR_##error)
#define NOT_UTF8 "\xc3\x28"

static uint8_t *bytes, *other_bytes;
static size_t length, other_length;
static const groundgate_pack *pack;

static const groundgate_call FAN = {"set_fan_speed", 13, "{\"level\":1}", 11};
static const groundgate_call COOL = {"set_air_conditioning", 20, "{\"on\":true}", 11};
static const char SUCCESS[] = "{\"status\":\"SUCCESS\"}";

static groundgate_decision decide(groundgate_gate *gate, const groundgate_call *call) {
    groundgate_verdict verdict;
    OK(groundgate_gate_check_calls(gate, call, 1, &verdict));
    return verdict.decision;
}

static bool field_is(const groundgate_gate *gate, uint32_t index, groundgate_field field, const char *expected) {
    char text[256];
    OK(groundgate_verdict_finding_text(gate, index, field, text, sizeof text, NULL));
    return strcmp(text, expected) == 0;
}

static bool owes(groundgate_gate *gate, const char *rule) {
    groundgate_verdict verdict;
    OK(groundgate_gate_check_reply(gate, NULL, 0, true, &verdict));
    return verdict.finding_count == 1 && field_is(gate, 0, GROUNDGATE_FIELD_RULE, rule);
}

// All windows are shut, and the fan is at `level`.
static void show_cabin(groundgate_gate *gate, const char *level) {
    const char *windows[] = {"window_driver", "window_passenger", "window_driver_rear", "window_passenger_rear"};
    for (size_t index = 0; index < 4; index++) OK(groundgate_gate_set(gate, TEXT(windows[index]), TEXT("0")));
    OK(groundgate_gate_set(gate, TEXT("fan_speed"), TEXT(level)));
}

static void a_pack_tells_its_versions_and_needs(groundgate_gate *gate) {
    groundgate_pack_info info;
    OK(groundgate_pack_inspect(bytes, length, &info));
    EXPECT(info.format_version == GROUNDGATE_PACK_FORMAT && info.gate_size == groundgate_gate_size(pack));
    EXPECT(info.name_length == 3 && memcmp(info.name, "car", 3) == 0 && info.policy_version_length > 0);
    EXPECT(info.max_calls == 64 && info.max_argument_bytes == 65536 && info.checksum != 0);
    EXPECT(groundgate_pack_size() <= GROUNDGATE_PACK_SIZE && GROUNDGATE_ALIGNMENT % groundgate_alignment() == 0);
    EXPECT(groundgate_gate_is_settled(gate));
}

static void a_bad_pack_is_refused(groundgate_gate *gate) {
    uint64_t memory[GROUNDGATE_PACK_SIZE / 8];
    const groundgate_pack *loaded = NULL;
    groundgate_pack_info info;
    // At an odd address, which a pack's bytes may have.
    uint8_t *block = malloc(length + 1), *copy = memcpy(block + 1, bytes, length);
    FAILS(NULL, groundgate_pack_load(NULL, sizeof memory, copy, length, &loaded));
    FAILS(NULL, groundgate_pack_load(memory, sizeof memory, NULL, length, &loaded));
    FAILS(NULL, groundgate_pack_load(memory, sizeof memory, copy, length, NULL));
    FAILS(MISALIGNED, groundgate_pack_load((char *)memory + 1, sizeof memory - 1, copy, length, &loaded));
    FAILS(TOO_SMALL, groundgate_pack_load(memory, groundgate_pack_size() - 1, copy, length, &loaded));
    FAILS(RANGE, groundgate_pack_load(memory, sizeof memory, copy, SIZE_MAX, &loaded));
    FAILS(OVERLAP, groundgate_pack_load(block, length, copy, length, &loaded));
    FAILS(NOT_A_PACK, groundgate_pack_load(memory, sizeof memory, copy, 3, &loaded));
    FAILS(PACK_LENGTH, groundgate_pack_load(memory, sizeof memory, copy, length - 1, &loaded));
    FAILS(NULL, groundgate_pack_inspect(copy, length, NULL));
    copy[length / 2] ^= 1;
    FAILS(PACK_CORRUPTED, groundgate_pack_load(memory, sizeof memory, copy, length, &loaded));
    copy[4] = 9;
    FAILS(PACK_VERSION, groundgate_pack_inspect(copy, length, &info));
    EXPECT(info.format_version == 9 && info.gate_size == 0 && loaded == NULL);
    OK(groundgate_pack_load(memory, sizeof memory, memcpy(copy, bytes, length), length, &loaded));
    EXPECT(groundgate_gate_size(loaded) > 0 && groundgate_gate_size((const groundgate_pack *)gate) == 0);
    free(block);
}

static void a_gate_needs_the_right_memory(groundgate_gate *gate) {
    size_t size = groundgate_gate_size(pack);
    char *memory = calloc(size + 1, 1);
    groundgate_gate *started = NULL;
    FAILS(NULL, groundgate_gate_start(NULL, size, pack, &started));
    FAILS(NULL, groundgate_gate_start(memory, size, NULL, &started));
    FAILS(NULL, groundgate_gate_start(memory, size, pack, NULL));
    FAILS(MISALIGNED, groundgate_gate_start(memory + 1, size, pack, &started));
    FAILS(TOO_SMALL, groundgate_gate_start(memory, size - 1, pack, &started));
    FAILS(HANDLE, groundgate_gate_start(memory, size, (const groundgate_pack *)gate, &started));
    FAILS(OVERLAP, groundgate_gate_start(memory, size, pack, (groundgate_gate **)(void *)(memory + 64)));
    EXPECT(started == NULL && groundgate_gate_size(NULL) == 0);
    free(memory);
}

static void every_function_refuses_what_is_no_gate(groundgate_gate *gate) {
    size_t size = groundgate_gate_size(pack), needed;
    char *zeroes = calloc(size, 1), *moved = memcpy(malloc(size), gate, size), text[8];
    void *handles[] = {NULL, (char *)gate + 1, zeroes, moved};
    groundgate_result errors[] = {GROUNDGATE_ERROR_NULL, GROUNDGATE_ERROR_MISALIGNED, GROUNDGATE_ERROR_HANDLE, GROUNDGATE_ERROR_HANDLE};
    for (size_t index = 0; index < 4; index++) {
        void *bad = handles[index];
        groundgate_verdict calls = {.decision = GROUNDGATE_ALLOW}, reply = calls;
        groundgate_finding finding;
        groundgate_ticket ticket;
        strcpy(text, "allow");
        groundgate_result results[] = {
            groundgate_gate_check_calls(bad, &FAN, 1, &calls),
            groundgate_gate_check_reply(bad, TEXT("Hi."), true, &reply),
            groundgate_gate_user_said(bad, TEXT("Hi.")),
            groundgate_gate_agent_said(bad, TEXT("Hi.")),
            groundgate_gate_dispatched(bad, &FAN, &ticket),
            groundgate_gate_tool_returned(bad, 1, GROUNDGATE_OUTCOME_FAILED, NULL, 0),
            groundgate_gate_set(bad, TEXT("hour"), TEXT("9")),
            groundgate_gate_forget(bad, TEXT("hour")),
            groundgate_gate_tick(bad, 1),
            groundgate_gate_set_available(bad, TEXT("think"), NULL, 0, true),
            groundgate_gate_set_shadow(bad, true),
            groundgate_gate_confirm(bad, &FAN),
            groundgate_gate_accept(bad, 1),
            groundgate_gate_clear_debts(bad),
            groundgate_gate_reset(bad),
            groundgate_gate_snapshot(bad, NULL, 0, &needed),
            groundgate_gate_restore(bad, bytes, 8),
            groundgate_verdict_finding(bad, 0, &finding),
            groundgate_verdict_finding_text(bad, 0, GROUNDGATE_FIELD_RULE, text, sizeof text, NULL),
            groundgate_verdict_say(bad, text, sizeof text, NULL),
            groundgate_verdict_json(bad, text, sizeof text, NULL),
        };
        for (size_t which = 0; which < sizeof results / sizeof *results; which++) EXPECT(results[which] == errors[index]);
        EXPECT(calls.decision == GROUNDGATE_UNDECIDED && reply.decision == GROUNDGATE_UNDECIDED && text[0] == 0);
        EXPECT(!groundgate_gate_passes_schema(bad, &FAN) && !groundgate_gate_is_settled(bad));
    }
    free(zeroes);
    free(moved);
}

static void neither_zeroes_nor_an_error_read_as_allow(groundgate_gate *gate) {
    static const groundgate_verdict zeroed;
    EXPECT(zeroed.decision != GROUNDGATE_ALLOW);
    for (groundgate_result result = 0; result < 256; result++) {
        bool is_a_result = strcmp(groundgate_result_describe(result), groundgate_result_describe(UINT32_MAX)) != 0;
        EXPECT(!is_a_result || result != GROUNDGATE_ALLOW);
    }

    uint64_t odd[sizeof FAN / 8 + 1];
    const groundgate_call broken[] = {{NULL, 5, "{}", 2}, {TEXT(NOT_UTF8), "{}", 2}, {TEXT("think"), TEXT(NOT_UTF8)}, {TEXT("think"), "{}", SIZE_MAX}, {(char *)gate + 500, 5, "{}", 2}};
    struct {
        const void *calls;
        size_t count;
        groundgate_result error;
    } cases[] = {
        {NULL, 1, GROUNDGATE_ERROR_NULL},         {(char *)odd + 1, 1, GROUNDGATE_ERROR_MISALIGNED},
        {&FAN, SIZE_MAX, GROUNDGATE_ERROR_RANGE}, {&broken[0], 1, GROUNDGATE_ERROR_NULL},
        {&broken[1], 1, GROUNDGATE_ERROR_UTF8},   {&broken[2], 1, GROUNDGATE_ERROR_UTF8},
        {&broken[3], 1, GROUNDGATE_ERROR_RANGE},  {&broken[4], 1, GROUNDGATE_ERROR_OVERLAP},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        groundgate_verdict verdict;
        char json[64];
        OK(groundgate_gate_check_calls(gate, &FAN, 1, &verdict));
        OK(groundgate_verdict_json(gate, json, sizeof json, NULL));
        EXPECT(verdict.decision == GROUNDGATE_ALLOW && groundgate_gate_passes_schema(gate, &FAN));
        OK(groundgate_gate_check_calls(gate, &FAN, 1, &verdict));
        EXPECT(groundgate_gate_check_calls(gate, cases[index].calls, cases[index].count, &verdict) == cases[index].error);
        FAILS(NO_VERDICT, groundgate_verdict_json(gate, json, sizeof json, NULL));
        EXPECT(verdict.decision == GROUNDGATE_UNDECIDED && json[0] == 0);
    }
    groundgate_verdict verdicts[2];
    FAILS(NULL, groundgate_gate_check_calls(gate, &FAN, 1, NULL));
    FAILS(MISALIGNED, groundgate_gate_check_calls(gate, &FAN, 1, (void *)((char *)verdicts + 1)));
    FAILS(UTF8, groundgate_gate_check_reply(gate, TEXT(NOT_UTF8), true, verdicts));
}

static void a_batch_over_the_limit_is_held(groundgate_gate *gate) {
    groundgate_call calls[200];
    groundgate_verdict verdict;
    for (size_t index = 0; index < 200; index++) calls[index] = (groundgate_call){TEXT("get_car_color"), NULL, 0};
    OK(groundgate_gate_check_calls(gate, calls, 64, &verdict));
    EXPECT(verdict.decision == GROUNDGATE_ALLOW);
    for (size_t count = 65; count <= 200; count += 135) {
        OK(groundgate_gate_check_calls(gate, calls, count, &verdict));
        EXPECT(verdict.decision == GROUNDGATE_HOLD && field_is(gate, 0, GROUNDGATE_FIELD_RULE, "too-many-calls"));
    }
}

static void findings_are_walked_field_by_field(groundgate_gate *gate) {
    groundgate_finding finding;
    groundgate_verdict verdict;
    char text[256];
    FAILS(NO_VERDICT, groundgate_verdict_finding(gate, 0, &finding));
    show_cabin(gate, "0");
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);
    OK(groundgate_verdict_finding(gate, 0, &finding));
    EXPECT(finding.check == GROUNDGATE_CHECK_POLICY && finding.remedy == GROUNDGATE_REMEDY_ADD && finding.call == 0);
    EXPECT(finding.has_offer && !finding.has_say && field_is(gate, 0, GROUNDGATE_FIELD_SAY, ""));
    EXPECT(field_is(gate, 0, GROUNDGATE_FIELD_RULE, "ac-needs-fan") && field_is(gate, 0, GROUNDGATE_FIELD_OFFER_NAME, FAN.name));
    EXPECT(field_is(gate, 0, GROUNDGATE_FIELD_OFFER_ARGUMENTS, FAN.arguments));
    FAILS(RANGE, groundgate_verdict_finding(gate, 1, &finding));
    FAILS(RANGE, groundgate_verdict_finding_text(gate, 0, 0, text, sizeof text, NULL));
    FAILS(NULL, groundgate_verdict_finding(gate, 0, NULL));

    groundgate_call both[] = {COOL, FAN};
    OK(groundgate_gate_check_calls(gate, both, 2, &verdict));
    EXPECT(verdict.decision == GROUNDGATE_ALLOW && verdict.stage_count == 2 && verdict.stages[0] == 1 && verdict.stages[1] == 0);
    OK(groundgate_gate_tick(gate, 1));
    FAILS(NO_VERDICT, groundgate_verdict_json(gate, text, sizeof text, NULL));

    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD && decide(gate, &COOL) == GROUNDGATE_HOLD && decide(gate, &COOL) == GROUNDGATE_REFUSE);
    OK(groundgate_verdict_say(gate, text, sizeof text, NULL));
    EXPECT(strstr(text, "switch the air conditioning") != NULL);
}

static void every_short_buffer_gets_the_size_needed_and_no_text(groundgate_gate *gate) {
    size_t whole, needed;
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);
    FAILS(TOO_SMALL, groundgate_verdict_json(gate, NULL, 0, &whole));
    FAILS(NULL, groundgate_verdict_json(gate, NULL, whole, &needed));
    FAILS(OVERLAP, groundgate_verdict_json(gate, (char *)gate + 900, whole, &needed));
    for (size_t size = 1; size <= whole; size++) {
        char *buffer = malloc(size);
        groundgate_result result = groundgate_verdict_json(gate, buffer, size, &needed);
        EXPECT(needed == whole && result == (size < whole ? GROUNDGATE_ERROR_TOO_SMALL : GROUNDGATE_OK));
        EXPECT(strlen(buffer) == (size < whole ? 0 : whole - 1));
        free(buffer);
    }
}

static void an_event_that_cannot_be_read_errs_toward_safety(groundgate_gate *gate) {
    groundgate_ticket ticket = 0;
    OK(groundgate_gate_set_shadow(gate, true));
    show_cabin(gate, "2");
    FAILS(UTF8, groundgate_gate_set(gate, TEXT("fan_speed"), TEXT(NOT_UTF8)));
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);

    show_cabin(gate, "2");
    for (int turn = 0; turn < 4; turn++) {
        EXPECT(decide(gate, &COOL) == GROUNDGATE_ALLOW);
        FAILS(UTF8, groundgate_gate_user_said(gate, TEXT(NOT_UTF8)));
    }
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);

    show_cabin(gate, "2");
    groundgate_call garbled = {TEXT("set_fan_speed"), TEXT(NOT_UTF8)};
    FAILS(UTF8, groundgate_gate_dispatched(gate, &garbled, &ticket));
    OK(groundgate_gate_tool_returned(gate, ticket, GROUNDGATE_OUTCOME_RESULT, TEXT(SUCCESS)));
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);

    const char *texts[] = {NOT_UTF8, NULL, "{\"status\": ", SUCCESS};
    groundgate_result errors[] = {GROUNDGATE_ERROR_UTF8, GROUNDGATE_ERROR_NULL, GROUNDGATE_ERROR_RESULT_UNREADABLE, GROUNDGATE_ERROR_RANGE};
    for (size_t index = 0; index < 4; index++) {
        OK(groundgate_gate_clear_debts(gate));
        OK(groundgate_gate_dispatched(gate, &FAN, &ticket));
        groundgate_outcome outcome = index == 3 ? 77 : GROUNDGATE_OUTCOME_RESULT;
        EXPECT(groundgate_gate_tool_returned(gate, ticket, outcome, texts[index], texts[index] ? strlen(texts[index]) : 1) == errors[index]);
        EXPECT(owes(gate, "unknown-outcome"));
    }
    FAILS(UTF8, groundgate_gate_agent_said(gate, TEXT("I'm not sure about the fan. " NOT_UTF8)));
    EXPECT(owes(gate, "unknown-outcome"));
    OK(groundgate_gate_reset(gate));
    EXPECT(groundgate_gate_is_settled(gate));
}

static void a_call_without_a_readable_name_leaves_no_reading(groundgate_gate *gate) {
    const groundgate_call garbled = {TEXT(NOT_UTF8), "{}", 2}, *calls[] = {NULL, &garbled};
    for (size_t index = 0; index < 2; index++) {
        groundgate_ticket ticket;
        OK(groundgate_gate_user_said(gate, TEXT("Cool the cabin.")));
        show_cabin(gate, "2");
        EXPECT(decide(gate, &COOL) == GROUNDGATE_ALLOW);
        EXPECT(groundgate_gate_dispatched(gate, calls[index], &ticket) != GROUNDGATE_OK);
        OK(groundgate_gate_tool_returned(gate, ticket, GROUNDGATE_OUTCOME_RESULT, TEXT(SUCCESS)));
        OK(groundgate_gate_user_said(gate, TEXT("Go on.")));
        EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);
    }
}

static void a_parameter_that_cannot_be_read_takes_its_tool_away(groundgate_gate *gate) {
    for (int available = 0; available < 2; available++) {
        FAILS(UTF8, groundgate_gate_set_available(gate, TEXT("set_fan_speed"), TEXT(NOT_UTF8), available));
        EXPECT(decide(gate, &FAN) == GROUNDGATE_HOLD && field_is(gate, 0, GROUNDGATE_FIELD_RULE, "missing-tool"));
    }
}

static void a_gate_is_refused_once_another_pack_has_replaced_its_own(groundgate_gate *gate) {
    uint64_t memory[GROUNDGATE_PACK_SIZE / 8];
    const groundgate_pack *loaded;
    groundgate_verdict verdict;
    OK(groundgate_pack_load(memory, sizeof memory, bytes, length, &loaded));
    gate = start_gate(loaded);
    OK(groundgate_pack_load(memory, sizeof memory, other_bytes, other_length, &loaded));
    FAILS(HANDLE, groundgate_gate_check_calls(gate, &FAN, 1, &verdict));
    FAILS(HANDLE, groundgate_gate_snapshot(gate, NULL, 0, NULL));
    EXPECT(verdict.decision == GROUNDGATE_UNDECIDED);
    free(gate);
}

static void a_schema_check_discards_the_last_verdict(groundgate_gate *gate) {
    const groundgate_call *calls[] = {&FAN, NULL};
    for (size_t index = 0; index < 2; index++) {
        EXPECT(decide(gate, &FAN) == GROUNDGATE_ALLOW && groundgate_gate_passes_schema(gate, calls[index]) == (index == 0));
        FAILS(NO_VERDICT, groundgate_verdict_json(gate, NULL, 0, NULL));
    }
}

static void a_buffer_is_initialized_before_the_core_gets_it(groundgate_gate *gate) {
    uint8_t buffer[512];
    OK(groundgate_gate_snapshot(gate, memset(buffer, 0xa5, sizeof buffer), sizeof buffer, NULL));
    EXPECT(buffer[sizeof buffer - 1] == 0);
}

static void the_cores_errors_have_their_numbers(groundgate_gate *gate) {
    FAILS(TICKET, groundgate_gate_tool_returned(gate, 0, GROUNDGATE_OUTCOME_FAILED, NULL, 0));
    FAILS(VARIABLE, groundgate_gate_forget(gate, TEXT("mood")));
    FAILS(VALUE, groundgate_gate_set(gate, TEXT("hour"), TEXT("noon")));
    FAILS(CAPABILITY, groundgate_gate_set_available(gate, TEXT("think"), TEXT("hard"), false));
    OK(groundgate_gate_tick(gate, UINT64_MAX));
    FAILS(TIME, groundgate_gate_tick(gate, 5));
    OK(groundgate_gate_set_available(gate, TEXT("set_fan_speed"), TEXT("level"), false));
    EXPECT(decide(gate, &FAN) == GROUNDGATE_HOLD && field_is(gate, 0, GROUNDGATE_FIELD_RULE, "missing-parameter"));
}

static void a_snapshot_carries_debts_over_a_restart(groundgate_gate *gate) {
    groundgate_ticket ticket;
    size_t size, needed;
    show_cabin(gate, "2");
    OK(groundgate_gate_dispatched(gate, &FAN, &ticket));
    FAILS(TOO_SMALL, groundgate_gate_snapshot(gate, NULL, 0, &size));
    uint8_t *snapshot = malloc(size);
    FAILS(TOO_SMALL, groundgate_gate_snapshot(gate, snapshot + 1, size - 1, &needed));
    OK(groundgate_gate_snapshot(gate, snapshot, size, &needed));

    uint64_t memory[GROUNDGATE_PACK_SIZE / 8];
    const groundgate_pack *other;
    OK(groundgate_pack_load(memory, sizeof memory, other_bytes, other_length, &other));
    groundgate_gate *restarted = start_gate(pack), *foreign = start_gate(other);
    FAILS(SNAPSHOT_FOREIGN, groundgate_gate_restore(foreign, snapshot, size));
    FAILS(SNAPSHOT_DAMAGED, groundgate_gate_restore(restarted, snapshot, size - 1));
    FAILS(NULL, groundgate_gate_restore(restarted, NULL, size));
    OK(groundgate_gate_restore(restarted, snapshot, size));
    EXPECT(needed == size && owes(restarted, "unknown-outcome") && decide(restarted, &COOL) == GROUNDGATE_HOLD);
    free(foreign);
    free(restarted);
    free(snapshot);
}

static void an_accepted_appeal_clears_its_finding(groundgate_gate *gate) {
    groundgate_ticket ticket;
    groundgate_finding finding;
    OK(groundgate_gate_dispatched(gate, &FAN, &ticket));
    OK(groundgate_gate_tool_returned(gate, ticket, GROUNDGATE_OUTCOME_FAILED, NULL, 0));
    EXPECT(owes(gate, "failed-write") && !field_is(gate, 0, GROUNDGATE_FIELD_APPEAL, ""));
    OK(groundgate_verdict_finding(gate, 0, &finding));
    OK(groundgate_gate_accept(gate, finding.appeal_id + 1));
    EXPECT(finding.has_appeal && owes(gate, "failed-write"));
    OK(groundgate_gate_accept(gate, finding.appeal_id));
    EXPECT(!owes(gate, "failed-write"));
}

static void a_valid_call_can_be_confirmed(groundgate_gate *gate) {
    const groundgate_call too_fast = {TEXT("set_fan_speed"), TEXT("{\"level\":9}")}, garbled = {TEXT(NOT_UTF8), "{}", 2};
    FAILS(CALL, groundgate_gate_confirm(gate, &too_fast));
    FAILS(UTF8, groundgate_gate_confirm(gate, &garbled));
    FAILS(NULL, groundgate_gate_confirm(gate, NULL));

    const groundgate_call trunk = {TEXT("open_close_trunk_door"), TEXT("{\"action\":\"OPEN\"}")};
    groundgate_finding finding;
    OK(groundgate_gate_user_said(gate, TEXT("Open the trunk.")));
    EXPECT(decide(gate, &trunk) == GROUNDGATE_HOLD);
    OK(groundgate_verdict_finding(gate, 0, &finding));
    EXPECT(finding.check == GROUNDGATE_CHECK_CONFIRMATION && finding.remedy == GROUNDGATE_REMEDY_ASK && finding.has_say);
    OK(groundgate_gate_confirm(gate, &trunk));
    EXPECT(decide(gate, &trunk) == GROUNDGATE_ALLOW);
}

static void *drive(void *level) {
    groundgate_gate *gate = start_gate(pack);
    for (int turn = 0; turn < 2000; turn++) {
        OK(groundgate_gate_user_said(gate, TEXT("Cool it down.")));
        show_cabin(gate, level);
        EXPECT(decide(gate, &COOL) == (strcmp(level, "0") == 0 ? GROUNDGATE_HOLD : GROUNDGATE_ALLOW));
    }
    free(gate);
    return NULL;
}

static void gates_on_many_threads_share_one_pack(groundgate_gate *gate) {
    pthread_t threads[8];
    for (size_t index = 0; index < 8; index++) EXPECT(pthread_create(&threads[index], NULL, drive, index % 2 ? "0" : "3") == 0);
    for (size_t index = 0; index < 8; index++) EXPECT(pthread_join(threads[index], NULL) == 0);
    EXPECT(decide(gate, &COOL) == GROUNDGATE_HOLD);
}

int main(int count, char **arguments) {
    void (*tests[])(groundgate_gate *) = {
        a_pack_tells_its_versions_and_needs,
        a_bad_pack_is_refused,
        a_gate_needs_the_right_memory,
        every_function_refuses_what_is_no_gate,
        neither_zeroes_nor_an_error_read_as_allow,
        a_batch_over_the_limit_is_held,
        findings_are_walked_field_by_field,
        every_short_buffer_gets_the_size_needed_and_no_text,
        an_event_that_cannot_be_read_errs_toward_safety,
        a_call_without_a_readable_name_leaves_no_reading,
        a_parameter_that_cannot_be_read_takes_its_tool_away,
        a_gate_is_refused_once_another_pack_has_replaced_its_own,
        a_schema_check_discards_the_last_verdict,
        a_buffer_is_initialized_before_the_core_gets_it,
        the_cores_errors_have_their_numbers,
        a_snapshot_carries_debts_over_a_restart,
        an_accepted_appeal_clears_its_finding,
        a_valid_call_can_be_confirmed,
        gates_on_many_threads_share_one_pack,
    };
    EXPECT(count == 3);
    bytes = (uint8_t *)read_file(arguments[1], &length);
    other_bytes = (uint8_t *)read_file(arguments[2], &other_length);
    OK(groundgate_pack_load(malloc(groundgate_pack_size()), groundgate_pack_size(), bytes, length, &pack));
    size_t passed = 0;
    for (; passed < sizeof tests / sizeof *tests; passed++) {
        groundgate_gate *gate = start_gate(pack);
        OK(groundgate_gate_user_said(gate, TEXT("Set the fan to 1.")));
        tests[passed](gate);
        free(gate);
    }
    printf("c: %zu passed, 0 failed\n", passed);
    return 0;
}
