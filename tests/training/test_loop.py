import pytest
import torch
from torch import nn

from toolsight.stream.errors import ModelError, OutputError, SettingsError, ToolsightError
from toolsight.training.loop import Schedule, read_checkpoint, train


def line_batches(step):
    """One batch a call, so that every step also tests the source's renewal."""
    x = torch.randn(32, 1, generator=torch.Generator().manual_seed(step))
    yield x, 3 * x + 1


def squared_error(network, batch):
    return (network(batch[0]) - batch[1]).square().mean()


def fit(out, schedule, rate=0.2, batches=line_batches, width=4, **options):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(1, width), nn.Dropout(0.01), nn.Linear(width, 1))
    optimizer = torch.optim.Adam(network.parameters(), rate)
    return network, train(network, optimizer, batches, squared_error, schedule, out, **options)


def test_learns_and_records_each_check(tmp_path):
    def validate(network):
        assert not network.training
        return {"test_loss": squared_error(network, next(line_batches(999))), "score": 1}

    _, history = fit(tmp_path, Schedule(120, checks=3, save_every=5), validate=validate)
    assert [row["step"] for row in history] == [40, 80, 120]
    assert history[-1]["test_loss"] < 0.05
    assert (tmp_path / "history.csv").read_text().startswith("step,seconds,train_loss,test_loss")
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("decay", [None, 0.9])
def test_a_resumed_run_ends_where_an_unbroken_one_does(tmp_path, decay):
    def stop(done, total):
        if done > 0.7:
            raise KeyboardInterrupt

    schedule = Schedule(20, checks=2)
    unbroken, _ = fit(tmp_path / "a", schedule, average_decay=decay)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "b", schedule, average_decay=decay, progress=stop)
    resumed, history = fit(tmp_path / "b", schedule, average_decay=decay, resume=True)
    assert len(history) == 2
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())
    torch.testing.assert_close(read_checkpoint(tmp_path / "b")["weights"], unbroken.state_dict())


def test_a_time_budget_ends_the_run(tmp_path):
    _, history = fit(tmp_path, Schedule(seconds=0.05, checks=1))
    assert history[-1]["seconds"] >= 0.05


def test_an_earlier_run_is_neither_replaced_nor_resumed_with_another_network(tmp_path):
    with pytest.raises(ModelError, match="to resume from"):
        fit(tmp_path, Schedule(1), resume=True)
    fit(tmp_path, Schedule(1))
    with pytest.raises(OutputError, match="earlier run"):
        fit(tmp_path, Schedule(1))
    with pytest.raises(ModelError, match="another network"):
        fit(tmp_path, Schedule(2), width=5, resume=True)


def test_a_run_that_cannot_work_is_named(tmp_path):
    with pytest.raises(SettingsError, match="positive"):
        Schedule(seconds=float("nan"))
    with pytest.raises(SettingsError, match="too few samples"):
        fit(tmp_path, Schedule(5), batches=lambda step: [])
    with pytest.raises(ToolsightError, match="lower the rate"):
        fit(tmp_path, Schedule(5, checks=1), rate=1e30)
    (tmp_path / "checkpoint.pt").write_text("not a checkpoint")
    with pytest.raises(ModelError, match="cannot be read"):
        read_checkpoint(tmp_path)
