from .goodness_of_fit import Goodness as Goodness
from .goodness_of_fit import Prediction as Prediction
from .grammars import ERCGrammar as ERCGrammar
from .grammars import RankingMultiset as RankingMultiset
from .grammars import SamplingGrammar as SamplingGrammar
from .grammars import probabilities as probabilities
