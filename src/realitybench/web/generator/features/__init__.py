"""The features, a module each. A later one's oracle wraps those of the earlier ones."""

from realitybench.web.generator.feature import AppFeature
from realitybench.web.generator.features.basics import Basics
from realitybench.web.generator.features.bulk import Bulk
from realitybench.web.generator.features.conflict import Conflict
from realitybench.web.generator.features.history import History
from realitybench.web.generator.features.limits import Limits
from realitybench.web.generator.features.live import Live
from realitybench.web.generator.features.lost import Lost
from realitybench.web.generator.features.offline import Offline
from realitybench.web.generator.features.overlap import Overlap
from realitybench.web.generator.features.paging import Paging
from realitybench.web.generator.features.session import ExpiringSession
from realitybench.web.generator.features.values import Values

BASICS: type[AppFeature] = Basics  # which every app has
FEATURES: tuple[type[AppFeature], ...] = (
    *(Lost, Conflict, Limits, ExpiringSession, Paging, Overlap),
    *(Offline, Bulk, Live, Values, History),
)
