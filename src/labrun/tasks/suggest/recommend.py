"""One round of a campaign."""

from labrun.progress import Progress
from labrun.result import Handover, Result
from labrun.tasks.suggest.config import SuggestConfig
from labrun.tasks.suggest.history import History
from labrun.tasks.suggest.ranking import rank
from labrun.tasks.suggest.reading import read_campaign
from labrun.tasks.suggest.report import round_report
from labrun.tracking.campaigns import recall


def recommend(config: SuggestConfig, progress: Progress) -> Result:
    state = read_campaign(config, progress)
    with progress.stage("search"):
        state, ranked = rank(state, config)
    goals = ", ".join(f"{target.goal} {target.name}" for target in state.objective.targets)
    campaign = config.campaign or f"{goals} in {state.source.name}"
    earlier = recall(campaign)
    history = History.read(earlier.notes) if earlier else History()
    number = history.enter(state)
    history.add(number, state, ranked.dropna(subset="rank"))
    result = round_report(state, ranked, history, number, config)
    result.handover = Handover(campaign, history.stored())
    result.tags |= {"campaign": campaign, "campaign.round": str(number)}
    if earlier:
        result.tags["campaign.previous_run"] = earlier.run_id
    return result
