import json
from pathlib import Path

import groundgate
import pytest

TOOLS = [{"name": "pay", "parameters": {"properties": {"amount": {"type": "number"}}, "required": ["amount"]}}]


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    def run(task: int, amount: int) -> str:
        call = {"role": "assistant", "tool_calls": [{"name": "pay", "arguments": {"amount": amount}}]}
        result = {"role": "tool", "content": "Error: the amount is too high" if amount > 100 else "paid"}
        return json.dumps({"task": task, "messages": [{"role": "user", "content": "Pay."}, call, result]})

    (tmp_path / "runs.jsonl").write_text("\n".join(run(task, [20, 100, 150][task % 3]) for task in range(60)))
    (tmp_path / "tools.json").write_text(json.dumps(TOOLS))
    (tmp_path / "policy.toml").write_text('format = 1\ncatalogue = "tools.json"\n')
    return tmp_path


def test_a_tuned_policy_holds_what_was_rejected(folder: Path) -> None:
    runs, new = folder / "runs.jsonl", folder / "new.toml"
    report = groundgate.tune(folder, runs, new, max_read=5, all_tasks=True, curate=False)
    assert report["kept"] == [1] and "unseen" not in report["parts"].values()
    assert "args.amount <= 100" in new.read_text()
    differences = groundgate.diff(folder, new, [runs])
    assert (differences["flipped"], differences["newly_stopped"]) == (20, 0)


def test_bad_input_is_an_input_error(folder: Path) -> None:
    with pytest.raises(groundgate.InputError, match="it is an input"):
        groundgate.tune(folder, folder / "runs.jsonl", folder / "policy.toml")
    with pytest.raises(groundgate.InputError, match="--budget"):
        groundgate.tune(folder, folder / "runs.jsonl", folder / "new.toml", bugdet=3)
