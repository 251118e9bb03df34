/* The packages that are imported under another name than their own. */
#include "lib/threat/lookalike.h"
#include "registry/pypi/names.h"

/* Both in normal form. */
static const struct {
    const char *module, *package;
} python_imports[] = {
    { "attr", "attrs" },
    { "bio", "biopython" },
    { "bs4", "beautifulsoup4" },
    { "cairo", "pycairo" },
    { "crypto", "pycryptodome" },
    { "cryptodome", "pycryptodomex" },
    { "cv2", "opencv-python" },
    { "dateutil", "python-dateutil" },
    { "discord", "discord-py" },
    { "dns", "dnspython" },
    { "docx", "python-docx" },
    { "dotenv", "python-dotenv" },
    { "faiss", "faiss-cpu" },
    { "fitz", "pymupdf" },
    { "gi", "pygobject" },
    { "git", "gitpython" },
    { "github", "pygithub" },
    { "gitlab", "python-gitlab" },
    { "googleapiclient", "google-api-python-client" },
    { "grpc", "grpcio" },
    { "jose", "python-jose" },
    { "jwt", "pyjwt" },
    { "kafka", "kafka-python" },
    { "ldap", "python-ldap" },
    { "magic", "python-magic" },
    { "mpl-toolkits", "matplotlib" },
    { "mysqldb", "mysqlclient" },
    { "nacl", "pynacl" },
    { "opencv", "opencv-python" },
    { "opengl", "pyopengl" },
    { "openssl", "pyopenssl" },
    { "osgeo", "gdal" },
    { "pil", "pillow" },
    { "pkg-resources", "setuptools" },
    { "pptx", "python-pptx" },
    { "pytorch", "torch" },
    { "pywt", "pywavelets" },
    { "rest-framework", "djangorestframework" },
    { "serial", "pyserial" },
    { "skimage", "scikit-image" },
    { "sklearn", "scikit-learn" },
    { "slugify", "python-slugify" },
    { "socketio", "python-socketio" },
    { "socks", "pysocks" },
    { "telegram", "python-telegram-bot" },
    { "usb", "pyusb" },
    { "websocket", "websocket-client" },
    { "win32api", "pywin32" },
    { "win32com", "pywin32" },
    { "wx", "wxpython" },
    { "xdist", "pytest-xdist" },
    { "yaml", "pyyaml" },
    { "zmq", "pyzmq" },
};

const char *
lookalike_behind_import(const struct ecosystem *e, const char *normal_name)
{
    for (size_t i = 0; e == &pypi_ecosystem && i < COUNT(python_imports); i++)
        if (text_eq(normal_name, python_imports[i].module))
            return python_imports[i].package;
    return NULL;
}
