from .generators import Candidate as Candidate
from .system import Contender as Contender
from .system import System as System
from .tableau_building import Generated as Generated
