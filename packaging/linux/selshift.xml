<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-selshift">
    <comment>SelShift analysis</comment>
    <sub-class-of type="application/zip"/>
    <icon name="selshift"/>
    <glob pattern="*.selshift"/>
  </mime-type>
</mime-info>
