"""Turns a few instructions into a kernel's assembly."""

from mfmafrag_audit import Function, audit, read_assembly


def assembly(gpu: str, body: str, **descriptor: int) -> str:
    """In `body`, a bar also separates instructions. `descriptor` holds fields of .amdhsa_kernel."""
    fields = "".join(f".amdhsa_{name} {value}\n" for name, value in descriptor.items())
    code = body.replace(" | ", "\n")
    return (
        f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n.type kernel,@function\nkernel:\n{code}\ns_endpgm\n'
        f".amdhsa_kernel kernel\n{fields}.end_amdhsa_kernel\n.size kernel, .-kernel\n"
    )


def kernel(gpu: str, body: str, **descriptor: int) -> Function:
    return read_assembly(assembly(gpu, body, **descriptor))[0]


def broken(gpu: str, body: str, **descriptor: int) -> list[str]:
    """The rule of each finding."""
    return [finding.rule for finding in audit(kernel(gpu, body, **descriptor))]
