"""What `fusion_net` needs and does beyond `fusion`."""

import shutil

import pytest
from scenes import Scene, follow, overlap

from boost_tracker import create_tracker, load_tracker
from boost_tracker.learning.nanotrack import V3, NanoTrack

SCENE = Scene()


def test_without_its_weights_it_refuses_and_names_the_command(tmp_path):
    with pytest.raises(ValueError, match="boost-tracker download"):
        create_tracker("fusion_net", models=str(tmp_path))


def test_a_damaged_file_is_refused_by_name(weights, tmp_path):
    shutil.copyfile(weights / V3.backbone.name, tmp_path / V3.backbone.name)
    (tmp_path / V3.head.name).write_bytes((weights / V3.head.name).read_bytes()[:-1])
    with pytest.raises(ValueError, match=f"{V3.head.name} is damaged.*boost-tracker download"):
        create_tracker("fusion_net", models=str(tmp_path))


def test_the_network_runs_now_and_then_while_all_is_well_and_at_once_in_doubt(weights, monkeypatch):
    runs, head = [], NanoTrack.head
    monkeypatch.setattr(NanoTrack, "head", lambda *given: runs.append(1) or head(*given))
    tracker = create_tracker("fusion_net", network_every=10)
    follow(tracker, SCENE.walk(10))
    runs.clear()
    for frame, _ in SCENE.walk(42)[10:]:
        tracker.update(frame)
    assert len(runs) in (3, 4)
    runs.clear()
    tracker.update(SCENE.background)
    assert len(runs) == 1


@pytest.mark.parametrize(("saver", "loader"), [("fusion", "fusion_net"), ("fusion_net", "fusion")])
def test_a_saved_target_serves_both_trackers(weights, tmp_path, saver, loader):
    follow(tracker := create_tracker(saver), SCENE.walk(60))
    tracker.save(tmp_path / "target")
    tracker, (frame, truth) = load_tracker(tmp_path / "target", loader), SCENE.at(30, 170)
    assert overlap([tracker.update(frame) for _ in range(30)][-1], truth) > 0.6
