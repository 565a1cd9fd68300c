"""What decides how this machine rounds. The points of some methods depend on the last bit."""

import numba
import numpy as np
import scipy.linalg
from llvmlite.binding import get_host_cpu_name
from threadpoolctl import threadpool_info


def rounding():
    scipy.linalg.svd(np.eye(2))  # loads both libraries' BLAS
    kernels = sorted(
        {str(each.get("architecture")) for each in threadpool_info() if each["user_api"] == "blas"}
    )
    return [numba.config.CPU_NAME or get_host_cpu_name(), *kernels]
