from .copies import volume_formula as volume_formula
from .listing import Language as Language
from .listing import all_languages as all_languages
from .systems import all_winners as all_winners
from .torders import implications as implications
from .torders import torder as torder
