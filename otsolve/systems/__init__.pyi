from .system import Candidate as Candidate
from .system import Contender as Contender
from .system import Generated as Generated
from .system import System as System
