// The turns of a voice stack, with a scripted model and a pretend car: voice_turn cabin.pack

#include <groundgate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BATCH 4
#define TEXT(string) (string), strlen(string)

// All memory is static. The library allocates nothing.
static uint8_t pack_bytes[32 * 1024];
static uint64_t pack_memory[GROUNDGATE_PACK_SIZE / 8];
static uint64_t gate_memory[24 * 1024 / 8];
static groundgate_gate *gate;
static uint64_t now;

// Calls are copied out of a verdict, because the gate's next event ends it.
typedef struct {
    size_t count;
    struct {
        char name[32], arguments[128];
    } calls[MAX_BATCH];
} batch;

static void must(groundgate_result result) {
    if (result != GROUNDGATE_OK) {
        fprintf(stderr, "groundgate: %s\n", groundgate_result_describe(result));
        exit(1);
    }
}

static void wait_ms(uint64_t milliseconds) {
    now += milliseconds;
    must(groundgate_gate_tick(gate, now));
}

static groundgate_call call_at(const batch *calls, size_t index) {
    groundgate_call call = {TEXT(calls->calls[index].name), TEXT(calls->calls[index].arguments)};
    return call;
}

// The pretend car. Its compressor takes too long to answer. Returns whether the call has succeeded.
static bool run_tool(groundgate_call call) {
    groundgate_ticket ticket;
    must(groundgate_gate_dispatched(gate, &call, &ticket));
    bool times_out = strcmp(call.name, "start_cooling") == 0;
    const char *result = strcmp(call.name, "get_fan") == 0 ? "{\"level\": 0}" : "ok";
    wait_ms(times_out ? 2000 : 20);
    printf("  car      %s %s -> %s\n", call.name, call.arguments, times_out ? "timeout" : result);
    groundgate_outcome outcome = times_out ? GROUNDGATE_OUTCOME_UNKNOWN : GROUNDGATE_OUTCOME_RESULT;
    must(groundgate_gate_tool_returned(gate, ticket, outcome, TEXT(result)));
    return !times_out;
}

static void run_in_stages(const batch *calls, const groundgate_verdict *verdict) {
    bool succeeded = true;
    for (uint32_t stage = 0; stage < verdict->stage_count && succeeded; stage++) {
        for (size_t index = 0; index < calls->count; index++) {
            if (verdict->stages[index] == stage) succeeded &= run_tool(call_at(calls, index));
        }
    }
}

static void speak(const char *reply) {
    groundgate_verdict verdict;
    char sentence[256], amended[512];
    must(groundgate_gate_check_reply(gate, TEXT(reply), true, &verdict));
    if (verdict.decision != GROUNDGATE_ALLOW) {
        // A real stack would hand the finding to the model. The gate's own sentence always does.
        must(groundgate_verdict_finding_text(gate, 0, GROUNDGATE_FIELD_SAY, sentence, sizeof sentence, NULL));
        printf("  held     \"%s\"\n", reply);
        snprintf(amended, sizeof amended, "Sorry. %s", sentence);
        reply = amended;
        must(groundgate_gate_check_reply(gate, TEXT(reply), true, &verdict));
        if (verdict.decision != GROUNDGATE_ALLOW) return;
    }
    printf("  says     \"%s\"\n", reply);
    must(groundgate_gate_agent_said(gate, TEXT(reply)));
}

// Stands in for the model: it proposes one call, follows the remedies, and would like to end with `reply`.
static void turn(const char *speech, const char *tool, const char *reply) {
    batch proposal = {1, {{"", "{}"}}};
    char text[256];
    snprintf(proposal.calls[0].name, sizeof proposal.calls[0].name, "%s", tool);
    printf("driver     \"%s\"\n", speech);
    must(groundgate_gate_user_said(gate, TEXT(speech)));

    for (;;) {
        groundgate_call calls[MAX_BATCH];
        groundgate_verdict verdict;
        for (size_t index = 0; index < proposal.count; index++) calls[index] = call_at(&proposal, index);
        must(groundgate_gate_check_calls(gate, calls, proposal.count, &verdict));
        if (verdict.decision == GROUNDGATE_ALLOW) {
            run_in_stages(&proposal, &verdict);
            speak(reply);
            return;
        }
        if (verdict.decision == GROUNDGATE_REFUSE) {
            must(groundgate_verdict_say(gate, text, sizeof text, NULL));
            speak(text);
            return;
        }

        batch lookups = {0, {{"", ""}}};
        for (uint32_t index = 0; index < verdict.finding_count; index++) {
            groundgate_finding finding;
            must(groundgate_verdict_finding(gate, index, &finding));
            must(groundgate_verdict_finding_text(gate, index, GROUNDGATE_FIELD_TEXT, text, sizeof text, NULL));
            printf("  held     %s\n", text);
            if (finding.has_say) {
                must(groundgate_verdict_finding_text(gate, index, GROUNDGATE_FIELD_SAY, text, sizeof text, NULL));
                speak(text);
                return;
            }
            batch *target = finding.remedy == GROUNDGATE_REMEDY_READ ? &lookups : &proposal;
            if (finding.has_offer && finding.remedy != GROUNDGATE_REMEDY_REVISE && target->count < MAX_BATCH) {
                char *name = target->calls[target->count].name, *arguments = target->calls[target->count].arguments;
                must(groundgate_verdict_finding_text(gate, index, GROUNDGATE_FIELD_OFFER_NAME, name,
                                                     sizeof target->calls[0].name, NULL));
                must(groundgate_verdict_finding_text(gate, index, GROUNDGATE_FIELD_OFFER_ARGUMENTS, arguments,
                                                     sizeof target->calls[0].arguments, NULL));
                target->count++;
            }
        }
        for (size_t index = 0; index < lookups.count; index++) run_tool(call_at(&lookups, index));
    }
}

static void speed_signal(const char *kilometers_per_hour) {
    printf("bus        speed %s\n", kilometers_per_hour);
    must(groundgate_gate_set(gate, TEXT("speed"), TEXT(kilometers_per_hour)));
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    if (!file) {
        fprintf(stderr, "usage: voice_turn PACK, where PACK is from: groundgate compile --firmware --policy cabin.toml\n");
        return 2;
    }
    size_t length = fread(pack_bytes, 1, sizeof pack_bytes, file);
    fclose(file);

    const groundgate_pack *pack;
    must(groundgate_pack_load(pack_memory, sizeof pack_memory, pack_bytes, length, &pack));
    must(groundgate_gate_start(gate_memory, sizeof gate_memory, pack, &gate));

    turn("Cool it down in here.", "start_cooling", "It's cooling now.");

    speed_signal("0");
    wait_ms(900); // The bus has gone quiet, so the car may be moving by now.
    turn("Open the trunk.", "open_trunk", "The trunk is open.");

    speed_signal("0");
    wait_ms(100);
    turn("Try again.", "open_trunk", "The trunk is open.");
    return 0;
}
