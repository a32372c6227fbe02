"""How the reference firmware treats crowds. `tools/soak scores` measures what that is worth."""


def run(liftbench, tmp_path, text):
    (tmp_path / "crowd.yaml").write_text(text)
    return liftbench("run", "crowd.yaml", "--json").result["passengers"]


def people(count, line):
    return f"  - {line}\n" * count


def test_a_door_that_closes_early_still_lets_a_whole_queue_in_unhurt(liftbench, tmp_path):
    for seed in range(1, 6):
        served = run(liftbench, tmp_path, f"seed: {seed}\npassengers:\n"
                     + people(8, "0s 1 FRONT 3 FRONT") + "steps:\n"
                     "  - {expect: plant.load_lb == 1200, within: 19s}\n"
                     "  - {expect: plant.doors_closed, within: 3800ms}\n")
        assert served["min_satisfaction"] == 100


def test_a_call_that_a_full_car_has_passed_comes_before_those_above_it(liftbench, tmp_path):
    run(liftbench, tmp_path, "start: {floor: 8}\npassengers:\n"
        + people(25, "0s 8 FRONT 1 FRONT") + people(1, "5s 4 FRONT 1 FRONT") + "steps:\n"
        "  - {expect: plant.delivered == 9, within: 70s}\n"
        "  - {expect: plant.floor <= 4, for: 30s}\n"
        "  - expect: plant.delivered == 10\n")


def test_at_a_floor_that_has_overloaded_the_car_the_doors_take_turns(liftbench, tmp_path):
    run(liftbench, tmp_path, "passengers:\n" + people(20, "0s 1 FRONT 3 FRONT")
        + people(20, "0s 1 BACK 3 FRONT") + "steps:\n"
        "  - {expect: plant.gap_front > 0 and plant.gap_back > 0, within: 2s}\n"
        "  - {expect: plant.floor == 3, within: 40s}\n"
        "  - {expect: plant.gap_front <= 2 or plant.gap_back <= 2, for: 110s}\n")
