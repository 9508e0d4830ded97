from .cnf import OrderEncoding as OrderEncoding
from .cnf import SelectorEncoding as SelectorEncoding
from .cnf import dimacs as dimacs
from .cnf import to_cnf as to_cnf
from .cpsat import RankingModel as RankingModel
from .cpsat import to_cpsat as to_cpsat
