from .checking import InstanceCheck as InstanceCheck
from .from_files import check as check
from .from_files import make as make
from .instances import Instance as Instance
