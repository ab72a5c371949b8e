<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
 <w:docDefaults>
  <w:rPrDefault><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial" w:cs="Arial"/><w:sz w:val="19"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:after="100" w:line="259" w:lineRule="auto"/></w:pPr></w:pPrDefault>
 </w:docDefaults>
 <w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
 <w:style w:type="paragraph" w:styleId="Title">
  <w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="3200" w:after="200"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/><w:sz w:val="56"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Heading1">
  <w:name w:val="heading 1"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:pBdr><w:bottom w:val="single" w:sz="8" w:space="2" w:color="1F3552"/></w:pBdr><w:spacing w:before="300" w:after="120"/><w:outlineLvl w:val="0"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/><w:sz w:val="28"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Heading2">
  <w:name w:val="heading 2"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="180" w:after="60"/><w:outlineLvl w:val="1"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/><w:sz w:val="22"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Heading3">
  <w:name w:val="heading 3"/><w:basedOn w:val="Normal"/><w:next w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="200" w:after="60"/><w:outlineLvl w:val="2"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/><w:sz w:val="20"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="ListBullet">
  <w:name w:val="List Bullet"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr><w:spacing w:before="0" w:after="70"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="ListNumber">
  <w:name w:val="List Number"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:numPr><w:numId w:val="2"/></w:numPr><w:spacing w:before="0" w:after="70"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Evidence">
  <w:name w:val="Evidence"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:shd w:val="clear" w:color="auto" w:fill="F1F3F6"/><w:spacing w:before="0" w:after="110"/><w:ind w:left="425"/></w:pPr>
  <w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/><w:noProof/><w:sz w:val="16"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Notice">
  <w:name w:val="Notice"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="6" w:color="C77700"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="FFF5E0"/><w:spacing w:before="80" w:after="140"/><w:ind w:left="170"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="TableText">
  <w:name w:val="Table Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="25" w:after="25"/></w:pPr>
  <w:rPr><w:noProof/><w:sz w:val="17"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="TableHeading">
  <w:name w:val="Table Heading"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="40" w:after="40"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/><w:sz w:val="17"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="TableEnd">
  <w:name w:val="Table End"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="0"/></w:pPr>
  <w:rPr><w:sz w:val="12"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Subtitle">
  <w:name w:val="Subtitle"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:after="1400"/></w:pPr>
  <w:rPr><w:color w:val="5A6472"/><w:sz w:val="32"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="FrontHeading">
  <w:name w:val="Front Heading"/><w:basedOn w:val="Heading1"/><w:qFormat/>
  <w:pPr><w:pageBreakBefore/><w:spacing w:before="0" w:after="120"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Appendix">
  <w:name w:val="Appendix"/><w:basedOn w:val="Heading1"/><w:qFormat/>
 </w:style>
 <w:style w:type="paragraph" w:styleId="FirstAppendix">
  <w:name w:val="First Appendix"/><w:basedOn w:val="FrontHeading"/><w:qFormat/>
 </w:style>
 <w:style w:type="paragraph" w:styleId="TOC1">
  <w:name w:val="toc 1"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:after="0"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Verdict">
  <w:name w:val="Verdict"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="120" w:after="120"/></w:pPr>
  <w:rPr><w:b/><w:sz w:val="28"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Examiner">
  <w:name w:val="Examiner"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="2458A6"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="EEF3FB"/><w:spacing w:before="60" w:after="120"/><w:ind w:left="170"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Caption">
  <w:name w:val="caption"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:color w:val="5A6472"/><w:sz w:val="16"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Box">
  <w:name w:val="Picture Box"/><w:basedOn w:val="TableText"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="8A97AB"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="F1F3F6"/><w:spacing w:before="0" w:after="0"/><w:ind w:left="113"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Severe">
  <w:name w:val="Picture Box Severe"/><w:basedOn w:val="Box"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="24" w:space="4" w:color="BD2A2F"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="FBECEC"/></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Arrow">
  <w:name w:val="Picture Arrow"/><w:basedOn w:val="TableText"/><w:qFormat/>
  <w:pPr><w:pBdr><w:bottom w:val="single" w:sz="12" w:space="1" w:color="1F3552"/></w:pBdr><w:ind w:left="500" w:right="500"/><w:jc w:val="center"/></w:pPr>
  <w:rPr><w:b/><w:color w:val="1F3552"/></w:rPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Doubtful">
  <w:name w:val="Picture Arrow Doubtful"/><w:basedOn w:val="Arrow"/><w:qFormat/>
  <w:pPr><w:pBdr><w:bottom w:val="dashed" w:sz="12" w:space="1" w:color="1F3552"/></w:pBdr></w:pPr>
 </w:style>
 <w:style w:type="paragraph" w:styleId="Footer">
  <w:name w:val="footer"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:jc w:val="right"/></w:pPr>
  <w:rPr><w:color w:val="5A6472"/><w:sz w:val="16"/></w:rPr>
 </w:style>
 <w:style w:type="character" w:styleId="Strong"><w:name w:val="Strong"/><w:qFormat/><w:rPr><w:b/></w:rPr></w:style>
 <w:style w:type="character" w:styleId="Anchor"><w:name w:val="Finding Id"/><w:rPr><w:b/></w:rPr></w:style>
 <w:style w:type="character" w:styleId="Aside"><w:name w:val="Aside"/><w:rPr><w:color w:val="5A6472"/></w:rPr></w:style>
 <w:style w:type="character" w:styleId="Citation"><w:name w:val="Finding Citation"/><w:rPr><w:color w:val="2458A6"/><w:sz w:val="17"/></w:rPr></w:style>
 <w:style w:type="paragraph" w:styleId="Verbatim">
  <w:name w:val="Verbatim"/><w:basedOn w:val="TableText"/><w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/><w:sz w:val="15"/></w:rPr>
 </w:style>
 <w:style w:type="table" w:styleId="ReportTable">
  <w:name w:val="Report Table"/>
  <w:tblPr>
   <w:tblBorders>
    <w:top w:val="single" w:sz="4" w:space="0" w:color="C5CCD6"/><w:bottom w:val="single" w:sz="4" w:space="0" w:color="C5CCD6"/>
    <w:insideH w:val="single" w:sz="4" w:space="0" w:color="C5CCD6"/>
   </w:tblBorders>
   <w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E4E9F0"/></w:tcPr></w:tblStylePr>
  <w:tblStylePr w:type="firstCol"><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E4E9F0"/></w:tcPr></w:tblStylePr>
 </w:style>
 <w:style w:type="table" w:styleId="Picture">
  <w:name w:val="Picture"/>
  <w:tblPr>
   <w:tblBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="C5CCD6"/><w:insideV w:val="dotted" w:sz="4" w:space="0" w:color="C5CCD6"/></w:tblBorders>
   <w:tblCellMar><w:top w:w="30" w:type="dxa"/><w:left w:w="80" w:type="dxa"/><w:bottom w:w="30" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="E4E9F0"/></w:tcPr></w:tblStylePr>
 </w:style>
</w:styles>
