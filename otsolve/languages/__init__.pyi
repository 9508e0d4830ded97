from .copies import volume_formula as volume_formula
from .inventories import count_inventories as count_inventories
from .listing import Language as Language
from .listing import all_languages as all_languages
from .systems import all_winners as all_winners
from .tally import count_languages as count_languages
from .torders import implications as implications
from .torders import torder as torder
