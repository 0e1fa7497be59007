pub struct BaseUmad {
    __library: ::libloading::Library,
    pub umad_init: unsafe extern "C" fn() -> ::std::os::raw::c_int,
    pub umad_get_cas_names: unsafe extern "C" fn(
        cas: *mut [::std::os::raw::c_char; 20usize],
        max: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_get_ca: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        ca: *mut umad_ca_t,
    ) -> ::std::os::raw::c_int,
    pub umad_release_ca: unsafe extern "C" fn(ca: *mut umad_ca_t) -> ::std::os::raw::c_int,
    pub umad_get_port: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
        port: *mut umad_port_t,
    ) -> ::std::os::raw::c_int,
    pub umad_release_port: unsafe extern "C" fn(port: *mut umad_port_t) -> ::std::os::raw::c_int,
    pub umad_open_port: unsafe extern "C" fn(
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_close_port:
        unsafe extern "C" fn(portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int,
    pub umad_size: unsafe extern "C" fn() -> usize,
    pub umad_send: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        agentid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
        retries: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_recv: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: *mut ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int,
    pub umad_get_fd: unsafe extern "C" fn(portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int,
    pub umad_register: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        mgmt_version: ::std::os::raw::c_int,
        rmpp_version: u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int,
    pub umad_register_oui: unsafe extern "C" fn(
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        rmpp_version: u8,
        oui: *mut u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int,
}
impl BaseUmad {
    pub unsafe fn new<P>(path: P) -> Result<Self, ::libloading::Error>
    where
        P: AsRef<::std::ffi::OsStr>,
    {
        let path = path.as_ref();
        let library = ::libloading::Library::new(path)?;
        Self::from_library(library)
    }
    pub unsafe fn from_library<L>(library: L) -> Result<Self, ::libloading::Error>
    where
        L: Into<::libloading::Library>,
    {
        let __library = library.into();
        let umad_init = __library.get(b"umad_init\0").map(|sym| *sym)?;
        let umad_get_cas_names = __library.get(b"umad_get_cas_names\0").map(|sym| *sym)?;
        let umad_get_ca = __library.get(b"umad_get_ca\0").map(|sym| *sym)?;
        let umad_release_ca = __library.get(b"umad_release_ca\0").map(|sym| *sym)?;
        let umad_get_port = __library.get(b"umad_get_port\0").map(|sym| *sym)?;
        let umad_release_port = __library.get(b"umad_release_port\0").map(|sym| *sym)?;
        let umad_open_port = __library.get(b"umad_open_port\0").map(|sym| *sym)?;
        let umad_close_port = __library.get(b"umad_close_port\0").map(|sym| *sym)?;
        let umad_size = __library.get(b"umad_size\0").map(|sym| *sym)?;
        let umad_send = __library.get(b"umad_send\0").map(|sym| *sym)?;
        let umad_recv = __library.get(b"umad_recv\0").map(|sym| *sym)?;
        let umad_get_fd = __library.get(b"umad_get_fd\0").map(|sym| *sym)?;
        let umad_register = __library.get(b"umad_register\0").map(|sym| *sym)?;
        let umad_register_oui = __library.get(b"umad_register_oui\0").map(|sym| *sym)?;
        Ok(BaseUmad {
            __library,
            umad_init,
            umad_get_cas_names,
            umad_get_ca,
            umad_release_ca,
            umad_get_port,
            umad_release_port,
            umad_open_port,
            umad_close_port,
            umad_size,
            umad_send,
            umad_recv,
            umad_get_fd,
            umad_register,
            umad_register_oui,
        })
    }
    pub unsafe fn umad_init(&self) -> ::std::os::raw::c_int {
        (self.umad_init)()
    }
    pub unsafe fn umad_get_cas_names(
        &self,
        cas: *mut [::std::os::raw::c_char; 20usize],
        max: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_get_cas_names)(cas, max)
    }
    pub unsafe fn umad_get_ca(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        ca: *mut umad_ca_t,
    ) -> ::std::os::raw::c_int {
        (self.umad_get_ca)(ca_name, ca)
    }
    pub unsafe fn umad_release_ca(&self, ca: *mut umad_ca_t) -> ::std::os::raw::c_int {
        (self.umad_release_ca)(ca)
    }
    pub unsafe fn umad_get_port(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
        port: *mut umad_port_t,
    ) -> ::std::os::raw::c_int {
        (self.umad_get_port)(ca_name, portnum, port)
    }
    pub unsafe fn umad_release_port(&self, port: *mut umad_port_t) -> ::std::os::raw::c_int {
        (self.umad_release_port)(port)
    }
    pub unsafe fn umad_open_port(
        &self,
        ca_name: *const ::std::os::raw::c_char,
        portnum: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_open_port)(ca_name, portnum)
    }
    pub unsafe fn umad_close_port(&self, portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int {
        (self.umad_close_port)(portid)
    }
    pub unsafe fn umad_size(&self) -> usize {
        (self.umad_size)()
    }
    pub unsafe fn umad_send(
        &self,
        portid: ::std::os::raw::c_int,
        agentid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
        retries: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_send)(portid, agentid, umad, length, timeout_ms, retries)
    }
    pub unsafe fn umad_recv(
        &self,
        portid: ::std::os::raw::c_int,
        umad: *mut ::std::os::raw::c_void,
        length: *mut ::std::os::raw::c_int,
        timeout_ms: ::std::os::raw::c_int,
    ) -> ::std::os::raw::c_int {
        (self.umad_recv)(portid, umad, length, timeout_ms)
    }
    pub unsafe fn umad_get_fd(&self, portid: ::std::os::raw::c_int) -> ::std::os::raw::c_int {
        (self.umad_get_fd)(portid)
    }
    pub unsafe fn umad_register(
        &self,
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        mgmt_version: ::std::os::raw::c_int,
        rmpp_version: u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int {
        (self.umad_register)(portid, mgmt_class, mgmt_version, rmpp_version, method_mask)
    }
    pub unsafe fn umad_register_oui(
        &self,
        portid: ::std::os::raw::c_int,
        mgmt_class: ::std::os::raw::c_int,
        rmpp_version: u8,
        oui: *mut u8,
        method_mask: *mut ::std::os::raw::c_long,
    ) -> ::std::os::raw::c_int {
        (self.umad_register_oui)(portid, mgmt_class, rmpp_version, oui, method_mask)
    }
}
