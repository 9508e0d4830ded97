from .estimates import Estimate as Estimate
from .exact import count_rankings as count_rankings
from .exact import volume as volume
from .many_counts import count_each as count_each
from .uniform import UniformSampler as UniformSampler
