from .checking import InstanceCheck as InstanceCheck
from .checking import check as check
from .instances import Instance as Instance
from .making import make as make
